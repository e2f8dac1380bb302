//! Fuzzes a Direct3D 9 layer of your own. The emulator stands in for it here.

use flipcheck::api::{Hardware, Input};
use flipcheck::fuzz::{Campaign, Limit};
use flipcheck::target::{Response, Target, TargetError};
use flipcheck_emulator::{Backend, Emulator};

struct MyLayer(Emulator);

impl Target for MyLayer {
    fn name(&self) -> &str {
        "my-layer"
    }
    fn hardware(&self) -> &Hardware {
        self.0.hardware()
    }
    fn restart(&mut self, hardware: Option<&Hardware>) -> Result<(), TargetError> {
        self.0.restart(Some(hardware.unwrap_or(&Hardware::default())));
        Ok(())
    }
    fn apply(&mut self, input: &Input) -> Result<Response, TargetError> {
        Ok(Response::Reply(self.0.apply(input)))
    }
}

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let campaign = Campaign { limit: Limit::Cases(200), ..Campaign::default() };
    let report = campaign.run(|| Ok(Box::new(MyLayer(Emulator::new(Hardware::default(), Backend::Cpu)?))))?.report();
    println!("{report}");
    assert!(!report.has_errors());
    Ok(())
}
