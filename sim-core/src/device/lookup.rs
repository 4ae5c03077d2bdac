//! Finding a device by any of the names that people give it.

use super::{DEVICES, Device, Standing};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error(
    "there is no device called \"{name}\"; choose from {}, or give a compute capability such as 9.0",
    ids()
)]
pub struct UnknownDevice {
    pub name: String,
}

fn ids() -> String {
    DEVICES.iter().map(|device| device.id).collect::<Vec<_>>().join(", ")
}

impl Device {
    /// Understands `h100`, `H100`, `NVIDIA GeForce RTX 4090`, `sm_90` and `9.0`.
    pub fn find(name: &str) -> Result<&'static Self, UnknownDevice> {
        let plain: String = name.chars().filter(|c| c.is_alphanumeric()).collect();
        let plain = plain.to_ascii_lowercase();
        let model = without(&plain, &["nvidia", "geforce", "tesla"], &["gpu", "sxm", "sxm2", "sxm4", "sxm5"]);
        let named = |device: &&Self| device.id == model || device.id.strip_prefix("rtx") == Some(model);
        DEVICES
            .iter()
            .find(named)
            .or_else(|| with_capability(without(&plain, &["sm", "compute", "cc"], &["a"]).parse().ok()?))
            .ok_or_else(|| UnknownDevice { name: name.into() })
    }
}

fn without<'a>(text: &'a str, prefixes: &[&str], suffixes: &[&str]) -> &'a str {
    let text = prefixes.iter().fold(text, |text, prefix| text.strip_prefix(prefix).unwrap_or(text));
    suffixes.iter().fold(text, |text, suffix| text.strip_suffix(suffix).unwrap_or(text))
}

/// The first real device of the capability to be sold.
pub(super) fn with_capability(capability: u32) -> Option<&'static Device> {
    DEVICES
        .iter()
        .filter(|device| device.compute_capability == capability && device.standing != Standing::MadeUp)
        .min_by_key(|device| device.year)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn understands_common_spellings() {
        for (name, id) in [
            ("H100", "h100"),
            ("RTX 4090", "rtx4090"),
            ("NVIDIA GeForce RTX\u{a0}4070 Ti", "rtx4070ti"),
            ("3090", "rtx3090"),
            ("sm_90", "h100"),
            ("sm_90a", "h100"),
            ("9.0", "h100"),
            ("8.9", "rtx4090"),
            ("12.0", "rtx5090"),
        ] {
            assert_eq!(Device::find(name).map(|device| device.id), Ok(id), "{name}");
        }
    }

    #[test]
    fn finds_every_device_by_id_and_by_name() {
        for device in &DEVICES {
            assert_eq!(Device::find(device.id), Ok(device));
            assert_eq!(Device::find(device.name), Ok(device));
        }
    }

    #[test]
    fn an_unknown_name_lists_the_choices() {
        let message = Device::find("H100 PCIe").unwrap_err().to_string();
        assert!(message.contains("\"H100 PCIe\"") && message.contains("rtx5090"), "{message}");
    }
}
