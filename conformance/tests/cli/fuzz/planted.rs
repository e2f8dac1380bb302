//! The emulator with a fault planted between it and the judge.

use flipcheck::api::{Call, Hardware, Input, Method, Output, PresentArgs, PresentParameters, Reply};
use flipcheck::target::{Response, Target, TargetError};
use flipcheck_emulator::{Backend, Emulator, READINGS};

/// Where a fault does its harm.
#[derive(Clone, Copy)]
pub(super) enum Fault {
    /// In the arguments of each present.
    Present(fn(&mut PresentArgs)),
    /// In the parameters of each creation and reset. The caller is never shown the change, so only its effects tell.
    Parameters(fn(&mut PresentParameters)),
    /// In the arguments of any call.
    Method(fn(&mut Method)),
    /// In any reply.
    Reply(fn(&Input, &mut Reply)),
    /// Anywhere.
    Around(fn(&mut Planted, &Input) -> Response),
}

pub(super) struct Planted {
    pub(super) emulator: Emulator,
    /// What has been played since the restart.
    pub(super) history: Vec<Input>,
    /// How many times it has been given a fresh process.
    pub(super) isolations: u32,
    fault: Fault,
    /// Whether it keeps to its own hardware, as a real runtime does.
    is_real: bool,
}

impl Planted {
    pub(super) fn open(fault: Fault, own_hardware: Option<Hardware>) -> Result<Box<dyn Target>, TargetError> {
        let is_real = own_hardware.is_some();
        let emulator = Emulator::new(own_hardware.unwrap_or_default(), Backend::Cpu)?;
        Ok(Box::new(Self { emulator, history: Vec::new(), isolations: 0, fault, is_real }))
    }

    pub(super) fn play(&mut self, input: &Input) -> Response {
        Response::Reply(self.emulator.apply(input))
    }

    fn play_changed(&mut self, input: &Input, change: impl FnOnce(&mut Method)) -> Reply {
        let mut input = input.clone();
        if let Input::Call(call) = &mut input {
            change(&mut call.method);
        }
        self.emulator.apply(&input)
    }

    fn play_with_parameters(&mut self, input: &Input, change: fn(&mut PresentParameters)) -> Response {
        if let Input::Call(Call { method: Method::GetPresentParameters, .. }) = input {
            return Response::Unsupported("it would give the fault away".to_owned());
        }
        let mut asked = None;
        let mut reply = self.play_changed(input, |method| {
            if let Method::CreateDevice { params, .. }
            | Method::CreateDeviceEx { params, .. }
            | Method::Reset { params }
            | Method::ResetEx { params, .. }
            | Method::CreateAdditionalSwapChain { params } = method
            {
                asked = Some(*params);
                change(params);
            }
        });
        if let (Some(asked), Output::Parameters { params }) = (asked, &mut reply.output) {
            (params.flags, params.swap_effect, params.interval) = (asked.flags, asked.swap_effect, asked.interval);
        }
        Response::Reply(reply)
    }
}

impl Target for Planted {
    fn name(&self) -> &str {
        "planted"
    }

    fn hardware(&self) -> &Hardware {
        self.emulator.hardware()
    }

    fn readings(&self) -> Vec<(&'static str, &'static str)> {
        READINGS.to_vec()
    }

    fn restart(&mut self, hardware: Option<&Hardware>) -> Result<(), TargetError> {
        match hardware {
            Some(_) if self.is_real => return Err(TargetError::OtherHardware),
            None if !self.is_real => self.emulator.restart(Some(&Hardware::default())),
            hardware => self.emulator.restart(hardware),
        }
        self.history.clear();
        Ok(())
    }

    fn isolate(&mut self) {
        self.isolations += 1;
    }

    fn apply(&mut self, input: &Input) -> Result<Response, TargetError> {
        let response = match self.fault {
            Fault::Present(change) => Response::Reply(self.play_changed(input, |method| {
                if let Method::Present { args } | Method::PresentEx { args } = method {
                    change(args);
                }
            })),
            Fault::Parameters(change) => self.play_with_parameters(input, change),
            Fault::Method(change) => Response::Reply(self.play_changed(input, change)),
            Fault::Reply(change) => {
                let mut reply = self.emulator.apply(input);
                change(input, &mut reply);
                Response::Reply(reply)
            }
            Fault::Around(play) => play(self, input),
        };
        self.history.push(input.clone());
        Ok(response)
    }
}
