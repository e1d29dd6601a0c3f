//! The two ways to give a run-time type its stored form.

/// Declares a schema type with the same shape as the run-time type of that name, and serializes the
/// run-time type through it. Serde's `remote` derive checks the fields and variants exhaustively,
/// and copies nothing.
///
/// A row is `"stored name" => run-time name`. `@unstored` fields are read as their defaults.
macro_rules! mirror {
    (
        $(#[$attribute:meta])*
        struct $name:ident {
            $($(#[$field_attribute:meta])* $stored:literal => $field:ident: $type:ty,)*
            $(@unstored $($unstored:ident),+)?
        }
    ) => {
        mirror! { @implement $name
            $(#[$attribute])*
            struct Schema {
                $($(#[$field_attribute])* #[serde(rename = $stored)] $field: $type,)*
                $($(#[serde(skip)] $unstored: (),)+)?
            }
        }
    };
    (struct $name:ident $(($type:ty))?;) => {
        mirror! { @implement $name struct Schema $(($type))?; }
    };
    (
        enum $name:ident {$(
            $stored:literal => $variant:ident
            $(($($element:ty),*))?
            $({$($(#[$attribute:meta])* $stored_field:literal => $field:ident: $type:ty),*})?,
        )*}
    ) => {
        mirror! { @implement $name
            enum Schema {$(
                #[serde(rename = $stored)]
                $variant
                $(($($element),*))?
                $({$($(#[$attribute])* #[serde(rename = $stored_field)] $field: $type),*})?,
            )*}
        }
    };
    (@implement $name:ident $($definition:tt)*) => {
        const _: () = {
            use $name as Runtime;

            #[derive(serde::Serialize, serde::Deserialize)]
            #[serde(remote = "Runtime", bound = "")]
            $($definition)*

            impl serde::Serialize for $name {
                fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                    Schema::serialize(self, output)
                }
            }

            impl<'de> serde::Deserialize<'de> for $name {
                fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                    Schema::deserialize(input)
                }
            }
        };
    };
}

/// Stores a run-time type as a schema type of another shape. `decode` returns the cause if the
/// stored value is invalid.
macro_rules! convert {
    ($runtime:ty as $schema:ty, $encode:expr, $decode:expr) => {
        impl serde::Serialize for $runtime {
            fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                let encode: fn(&$runtime) -> $schema = $encode;
                serde::Serialize::serialize(&encode(self), output)
            }
        }

        impl<'de> serde::Deserialize<'de> for $runtime {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let decode: fn($schema) -> Result<$runtime, &'static str> = $decode;
                decode(serde::Deserialize::deserialize(input)?).map_err(serde::de::Error::custom)
            }
        }
    };
}
