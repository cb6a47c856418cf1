//! What `keel_open` and `KEEL_DEVICE` call a device.

use super::{Result, error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum DeviceName {
    Auto,
    Cpu,
    Cuda(u32),
    IsolatedCpu,
    IsolatedCuda(u32),
}

impl DeviceName {
    pub fn parse(text: &str) -> Result<Self> {
        let in_process = |name: &str| match name {
            "cpu" => Some(Self::Cpu),
            "cuda" => Some(Self::Cuda(0)),
            _ => name.strip_prefix("cuda:")?.parse().ok().map(Self::Cuda),
        };
        let plain = text.to_ascii_lowercase().split(':').map(str::trim).collect::<Vec<_>>().join(":");
        let name = match &*plain {
            "auto" => Some(Self::Auto),
            name => {
                name.strip_prefix("isolated:").map_or(in_process(name), |rest| in_process(rest).map(Self::isolated))
            }
        };
        name.ok_or_else(|| {
            error!(
                InvalidArgument,
                "'{text}' is not a device; use auto, cpu, cuda, or cuda:N with N from 0, or one of the last three with isolated: before it"
            )
        })
    }

    fn isolated(self) -> Self {
        if let Self::Cuda(ordinal) = self { Self::IsolatedCuda(ordinal) } else { Self::IsolatedCpu }
    }

    /// The device that does the work: for an isolated one, its worker's.
    pub fn in_process(self) -> Self {
        match self {
            Self::IsolatedCpu => Self::Cpu,
            Self::IsolatedCuda(ordinal) => Self::Cuda(ordinal),
            name => name,
        }
    }
}

impl std::fmt::Display for DeviceName {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Cpu => f.write_str("cpu"),
            Self::Cuda(ordinal) => write!(f, "cuda:{ordinal}"),
            Self::IsolatedCpu | Self::IsolatedCuda(_) => write!(f, "isolated:{}", self.in_process()),
        }
    }
}
