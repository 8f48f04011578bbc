//! One definition of a parameter gives both its schema and its decoding.

/// A parameter as one dialect offers it.
#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    /// The request's field that it fills. Empty if it fills none.
    pub key: &'static str,
    pub kind: Type,
    pub presence: Presence,
    pub about: &'static str,
    pub is_listed: bool,
    /// Every dialect takes it, whether or not it lists it.
    pub is_everywhere: bool,
}

#[derive(Clone, Copy)]
pub enum Type {
    Text,
    /// Text that counts as absent when it is empty.
    Filter,
    Integer,
    /// An integer from 1, which counts as absent when it is 0.
    Count,
    /// A count for which 0 means no limit.
    Limit,
    Number,
    Flag,
    Choice(&'static [&'static str]),
    /// Two integers.
    Range,
    /// Objects with these fields.
    List(&'static [Parameter]),
}

/// Values are JSON.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
    Default(&'static str),
    /// The dialect sets it, and the model never sees it.
    Fixed(&'static str),
}

impl Parameter {
    pub const fn new(key: &'static str, kind: Type, presence: Presence) -> Parameter {
        Parameter { name: key, key, kind, presence, about: "", is_listed: true, is_everywhere: false }
    }

    /// One that another agent's tool has, and that changes nothing here.
    pub const fn unused(name: &'static str, kind: Type) -> Parameter {
        Parameter::new("", kind, Presence::Optional).named(name)
    }

    pub const fn named(self, name: &'static str) -> Parameter {
        Parameter { name, ..self }
    }

    pub const fn about(self, about: &'static str) -> Parameter {
        Parameter { about, ..self }
    }

    pub const fn of(self, kind: Type) -> Parameter {
        Parameter { kind, ..self }
    }

    /// An optional text for which the empty text is a value.
    pub const fn may_be_empty(self) -> Parameter {
        self.of(Type::Text)
    }

    pub const fn required(self) -> Parameter {
        Parameter { presence: Presence::Required, ..self }
    }

    pub const fn optional(self) -> Parameter {
        Parameter { presence: Presence::Optional, ..self }
    }

    pub const fn default(self, json: &'static str) -> Parameter {
        Parameter { presence: Presence::Default(json), ..self }
    }

    pub const fn fixed(self, json: &'static str) -> Parameter {
        Parameter { presence: Presence::Fixed(json), ..self.unlisted() }
    }

    /// Taken, but left out of the schema.
    pub const fn unlisted(self) -> Parameter {
        Parameter { is_listed: false, ..self }
    }

    pub const fn everywhere(self) -> Parameter {
        Parameter { is_everywhere: true, ..self }
    }

    pub fn is_fixed(&self) -> bool {
        matches!(self.presence, Presence::Fixed(_))
    }

    /// Whether it fills one of these fields, or is meant to fill none.
    pub const fn belongs_to(&self, fields: &[Parameter]) -> bool {
        const fn is_same(a: &[u8], b: &[u8]) -> bool {
            match (a, b) {
                ([x, a @ ..], [y, b @ ..]) => *x == *y && is_same(a, b),
                _ => a.is_empty() && b.is_empty(),
            }
        }
        match fields {
            [field, rest @ ..] => is_same(field.key.as_bytes(), self.key.as_bytes()) || self.belongs_to(rest),
            [] => self.key.is_empty(),
        }
    }
}
