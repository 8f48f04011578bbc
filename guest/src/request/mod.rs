//! Requests. A tool declares its fields once, and gets a struct and a [`Parameter`] for each field.

mod parameter;

pub use parameter::{Parameter, Presence, Type};
pub use serde_json::Value;

/// A type that a request's field can have.
pub trait Field: Default {
    const TYPE: Type;
    const PRESENCE: Presence = Presence::Required;

    /// `value` is known to have the [`Field::TYPE`].
    fn take(value: Value) -> Self;
}

/// Declares a request. `Read::offset` is then the parameter for the field `offset`, and its comment is what the model
/// is told. `= 100` gives a default, and `as everywhere` calls that method of the parameter.
macro_rules! request {
    (
        $(#[doc = $doc:literal])*
        pub struct $name:ident {
            $($(#[doc = $about:literal])* $field:ident: $type:ty $(as $how:ident)? $(= $default:literal)?,)*
        }
    ) => {
        $(#[doc = $doc])*
        pub struct $name {
            $(pub $field: $type,)*
        }

        #[allow(non_upper_case_globals)]
        impl $name {
            $(pub const $field: $crate::request::Parameter = $crate::request::parameter::<$type>(stringify!($field))
                .about(concat!($($about),*).trim_ascii()) $(.$how())? $(.default(stringify!($default)))?;)*
            pub const FIELDS: &[$crate::request::Parameter] = &[$($name::$field),*];
        }

        impl Default for $name {
            fn default() -> $name {
                $name { $($field: None$(.or(Some($default)))?.unwrap_or_default(),)* }
            }
        }

        impl $crate::request::Field for $name {
            const TYPE: $crate::request::Type = $crate::request::Type::List($name::FIELDS);

            fn take(mut value: $crate::request::Value) -> $name {
                let mut request = $name::default();
                $($crate::request::fill(&mut request.$field, &mut value, stringify!($field));)*
                request
            }
        }
    };
}

/// Declares an enum that is chosen by a word. The first is the default, and `|` adds another dialect's word.
macro_rules! choice {
    (pub enum $name:ident { $first:ident = $first_word:literal, $($case:ident = $word:literal $(| $other:literal)?,)* }) => {
        #[derive(Clone, Copy, Default, PartialEq, Eq)]
        pub enum $name {
            #[default]
            $first,
            $($case,)*
        }

        impl $crate::request::Field for $name {
            const TYPE: $crate::request::Type = $crate::request::Type::Choice(&[$first_word, $($word),*]);

            fn take(value: $crate::request::Value) -> $name {
                match value.as_str() {
                    $(Some($word $(| $other)?) => $name::$case,)*
                    _ => $name::$first,
                }
            }
        }
    };
}

pub(crate) use {choice, request};

pub const fn parameter<T: Field>(key: &'static str) -> Parameter {
    Parameter::new(key, T::TYPE, T::PRESENCE)
}

pub fn fill<T: Field>(field: &mut T, given: &mut Value, key: &str) {
    if let Some(value) = given.get_mut(key) {
        *field = T::take(value.take());
    }
}

impl Field for String {
    const TYPE: Type = Type::Text;

    fn take(value: Value) -> String {
        if let Value::String(text) = value { text } else { String::new() }
    }
}

impl Field for bool {
    const TYPE: Type = Type::Flag;
    const PRESENCE: Presence = Presence::Optional;

    fn take(value: Value) -> bool {
        value == true
    }
}

impl Field for i64 {
    const TYPE: Type = Type::Integer;

    fn take(value: Value) -> i64 {
        value.as_i64().unwrap_or_default()
    }
}

impl Field for u64 {
    const TYPE: Type = Type::Count;

    fn take(value: Value) -> u64 {
        value.as_u64().unwrap_or_default()
    }
}

impl Field for f64 {
    const TYPE: Type = Type::Number;

    fn take(value: Value) -> f64 {
        value.as_f64().unwrap_or_default()
    }
}

impl Field for (i64, i64) {
    const TYPE: Type = Type::Range;

    fn take(mut value: Value) -> (i64, i64) {
        (i64::take(value[0].take()), i64::take(value[1].take()))
    }
}

impl<T: Field> Field for Option<T> {
    const TYPE: Type = if let Type::Text = T::TYPE { Type::Filter } else { T::TYPE };
    const PRESENCE: Presence = Presence::Optional;

    fn take(value: Value) -> Option<T> {
        Some(T::take(value))
    }
}

/// A list of requests.
impl<T: Field> Field for Vec<T> {
    const TYPE: Type = T::TYPE;

    fn take(value: Value) -> Vec<T> {
        if let Value::Array(items) = value { items.into_iter().map(T::take).collect() } else { Vec::new() }
    }
}
