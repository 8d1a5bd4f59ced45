"""The HTML report."""

import html


class Report(str):
    """The HTML page of a report. A notebook shows it inline."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        # In a frame, the page's style and the notebook's leave each other alone.
        style = "width: 100%; height: 80vh; border: 0"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self)}"></iframe>'

    def __repr__(self) -> str:
        return f"<aid.Report of {len(self)} characters>"
