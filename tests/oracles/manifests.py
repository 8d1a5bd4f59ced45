"""Checks the manifests of an exported folder with the code that each ecosystem reads them with."""

import sys
from pathlib import Path

import yaml
from idf_component_tools.manager import ManifestManager
from platformio.fs import match_src_files
from platformio.package.manifest.parser import ManifestParserFactory
from platformio.package.manifest.schema import ManifestSchema

folder = Path(sys.argv[1]).resolve()

library = ManifestSchema().load_manifest(ManifestParserFactory.new_from_dir(str(folder)).as_dict())
assert library["name"] == folder.name, library
assert [example["name"] for example in library["examples"]] == [f"{folder.name}_tags"], library
build = yaml.safe_load((folder / "library.json").read_text())["build"]
assert match_src_files(str(folder / build["srcDir"]), build["srcFilter"]) == [f"{folder.name}.c"]

component = ManifestManager(folder, folder.name)
assert not component.validate().validation_errors, component.validation_errors
assert str(component.load().version) == library["version"]

# Zephyr's own reader is in its repository, and no package has it.
module = yaml.safe_load((folder / "zephyr/module.yml").read_text())
assert (folder / module["build"]["cmake"] / "CMakeLists.txt").is_file()
