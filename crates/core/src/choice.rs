//! Options that take one of a few words. Each is declared once, in the crate that acts on it.

/// Declares an enum that the library, the command line, recipes and the schemas all spell alike.
///
/// The calling crate needs `serde`, and the features `clap` and `schema` with their optional dependencies.
#[macro_export]
macro_rules! choice {
    ($(#[$about:meta])* $name:ident { $($variants:tt)* }) => {
        $(#[$about])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
        #[serde(rename_all = "kebab-case")]
        pub enum $name { $($variants)* }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    };
}

/// Declares, from one list, what a package can hold and the option that asks for one of those or leaves it to the bake.
#[macro_export]
macro_rules! choice_or_auto {
    (
        $(#[$option_about:meta])* $option:ident { $(#[$auto_about:meta])* Auto }
        $(#[$about:meta])* $name:ident { $($(#[$variant_about:meta])* $variant:ident,)* }
    ) => {
        $crate::choice! { $(#[$about])* $name { $($(#[$variant_about])* $variant,)* } }
        $crate::choice! {
            $(#[$option_about])*
            #[non_exhaustive]
            $option { $(#[$auto_about])* Auto, $($(#[$variant_about])* $variant,)* }
        }

        impl $option {
            /// What was asked for, or nothing when the bake chooses.
            #[doc(hidden)]
            pub fn fixed(self) -> Option<$name> {
                match self {
                    Self::Auto => None,
                    $(Self::$variant => Some($name::$variant),)*
                }
            }
        }

        #[doc(hidden)]
        impl From<$name> for $option {
            fn from(fixed: $name) -> Self {
                match fixed {
                    $($name::$variant => Self::$variant,)*
                }
            }
        }
    };
}
