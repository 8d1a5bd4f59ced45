//! What a program that embeds the command can give it beside flags.

use std::path::Path;

use crate::model::{Model, ModelError};

/// On a command line, nothing is.
#[derive(Default)]
pub struct Given {
    /// Stands in for the model file that the flags name.
    pub model: Option<Model>,
    /// Whether to make the report even without a file for it.
    pub wants_page: bool,
}

impl Given {
    /// The name of that file.
    pub const MODEL: &str = "<model>";

    pub fn model(model: Model) -> Self {
        Self {
            model: Some(model),
            wants_page: false,
        }
    }

    pub fn open(&self, path: &Path) -> Result<Model, ModelError> {
        self.model.clone().map_or_else(|| Model::open(path), Ok)
    }
}
