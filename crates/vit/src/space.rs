//! Feature spaces. Vectors compare only within one.

use std::fmt;

/// How a photo is shown to a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// In its own shape, with any number of patches.
    Whole,
    /// Squeezed into a square with this side.
    Square(u32),
}

/// What a vector was made by. It displays as the name under which such vectors are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Space {
    /// The model's repository.
    pub model: &'static str,
    /// What the model saw.
    pub input: Input,
    /// The length of a vector.
    pub width: usize,
}

impl Space {
    /// What things look like.
    pub const DINOV2: Self = Self { model: "facebook/dinov2-small", input: Input::Whole, width: 384 };
    /// What words describe them.
    pub const SIGLIP2: Self = Self { model: "google/siglip2-base-patch16-224", input: Input::Square(224), width: 768 };
}

impl fmt::Display for Space {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.input {
            Input::Whole => write!(out, "{} whole {}", self.model, self.width),
            Input::Square(side) => write!(out, "{} {side}x{side} {}", self.model, self.width),
        }
    }
}
