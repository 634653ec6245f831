//! What a device can do, as far as a shader can be checked against it.

use super::UnknownValue;

macro_rules! limits {
    ($($(#[$doc:meta])+ $name:ident = $desktop:literal, $minimum:literal;)+) => {
        /// Resource limits that every shader is checked against.
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Limits {
            $($(#[$doc])+ pub $name: u32,)+
        }

        impl Limits {
            /// The default: generous limits that only a shader no desktop GPU runs will pass.
            pub const DESKTOP: Limits = Limits { $($name: $desktop,)+ };
            /// What every Vulkan 1.0 device that has the feature guarantees.
            pub const VULKAN_MINIMUM: Limits = Limits { $($name: $minimum,)+ };

            /// Sets the limit that has this field name.
            pub fn set(&mut self, name: &str, value: u32) -> Result<(), UnknownValue> {
                match name {
                    $(stringify!($name) => self.$name = value,)+
                    _ => {
                        let expected = vec![$(stringify!($name)),+];
                        return Err(UnknownValue { what: "limit", found: name.into(), expected });
                    }
                }
                Ok(())
            }
        }
    };
}

limits! {
    /// Invocations along x in one workgroup.
    max_workgroup_size_x = 1024, 128;
    /// Bytes of `shared` variables in one stage.
    max_shared_memory = 65536, 16384;
}

impl Default for Limits {
    fn default() -> Limits {
        Limits::DESKTOP
    }
}

impl std::str::FromStr for Limits {
    type Err = UnknownValue;

    /// Reads the name of a preset: `desktop` or `vulkan-minimum`.
    fn from_str(text: &str) -> Result<Limits, UnknownValue> {
        match text {
            "desktop" => Ok(Limits::DESKTOP),
            "vulkan-minimum" => Ok(Limits::VULKAN_MINIMUM),
            _ => {
                let expected = vec!["desktop", "vulkan-minimum"];
                Err(UnknownValue { what: "set of limits", found: text.into(), expected })
            }
        }
    }
}
