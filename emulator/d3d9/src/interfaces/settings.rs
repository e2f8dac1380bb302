//! Setting a device's state, reading it back, and state blocks.

use flipcheck_api::{Float, Handle, Method, Output, Rect, StateBlockType, Viewport};
use windows::Win32::Graphics::Direct3D9::IDirect3DStateBlock9_Vtbl;

use super::Kind;
use super::unknown::UNKNOWN;
use crate::abi::{Array, Out, OutObject, table};
use crate::objects::{Data, data};
use crate::shell::{OK, Outcome, Shell, invalid, output, require};
use crate::state::{Bank, Key, Settings, Stage, Value, default_light};

pub(super) const STATE_BLOCK: IDirect3DStateBlock9_Vtbl = table!(IDirect3DStateBlock9_Vtbl: UNKNOWN {
    GetDevice: Shell::get_device,
    Capture: Shell::capture,
    Apply: Shell::apply_block,
});

#[derive(Clone)]
pub(crate) struct Block {
    /// For a block that holds a whole kind of state: what it does not list is at its default. None if it was recorded.
    kind: Option<StateBlockType>,
    settings: Settings,
}

macro_rules! set_single {
    ($key:expr) => {
        |shell: &mut Shell, words: Array<u32>| shell.set_words($key, &words)
    };
}
macro_rules! get_single {
    ($key:expr) => {
        |shell: &mut Shell, out: Array<u32>| shell.get_words($key, &out)
    };
}
macro_rules! set_indexed {
    ($key:path) => {
        |shell: &mut Shell, index: u32, words: Array<u32>| shell.set_words($key(index), &words)
    };
}
macro_rules! get_indexed {
    ($key:path) => {
        |shell: &mut Shell, index: u32, out: Array<u32>| shell.get_words($key(index), &out)
    };
}
macro_rules! set_constants {
    ($stage:expr, $bank:expr) => {
        |shell: &mut Shell, first: u32, words: Array<u32>, count: u32| {
            shell.set_registers($stage, $bank, first, &words, count)
        }
    };
}
macro_rules! get_constants {
    ($stage:expr, $bank:expr) => {
        |shell: &mut Shell, first: u32, out: Array<u32>, count: u32| {
            shell.get_registers($stage, $bank, first, &out, count)
        }
    };
}
pub(super) use {get_constants, get_indexed, get_single, set_constants, set_indexed, set_single};

fn registers(stage: Stage, bank: Bank, first: u32, count: u32) -> Outcome<impl Iterator<Item = Key>> {
    let key = move |register| Key::Constant(stage, bank, register);
    let end = first.checked_add(count).filter(|&end| count == 0 || key(end - 1).exists());
    Ok((first..end.ok_or(invalid("the shader has no such constant"))?).map(key))
}

impl Shell {
    /// What is in force on `device`.
    fn read(&mut self, device: Handle, key: Key) -> Outcome<Value> {
        require(key.exists(), "the device has no such state")?;
        let method = match key {
            Key::Viewport => Method::GetViewport,
            Key::Scissor => Method::GetScissorRect,
            Key::Render(state) if Key::emulated().any(|emulated| emulated == key) => Method::GetRenderState { state },
            _ => {
                let set = data!(self, device, Device).settings.get(&key).cloned();
                return set.or_else(|| key.default()).ok_or(invalid("that light or palette was never set"));
            }
        };
        Ok(match self.ask(device, method)? {
            Output::Viewport { viewport: Viewport { x, y, width, height, min_z, max_z } } => {
                Value::of([x, y, width, height, min_z.get().to_bits(), max_z.get().to_bits()])
            }
            Output::Scissor { rect: Some(Rect { left, top, right, bottom }) } => {
                Value::of([left, top, right, bottom].map(i32::cast_unsigned))
            }
            other => Value::of([output!(other, Output::Count { value } => value)]),
        })
    }

    /// Puts a value in force on `device`, or in the block that it is recording.
    fn write(&mut self, device: Handle, key: Key, value: Value) -> Outcome {
        require(key.exists(), "the device has no such state")?;
        let state = data!(self, device, Device);
        if let Some(recording) = state.recording.as_mut().filter(|_| key.is_in(StateBlockType::ALL)) {
            recording.insert(key, value);
            return OK;
        }
        let float = |bits| Float::new(f32::from_bits(bits));
        let method = match (key, &value.words[..]) {
            (Key::Viewport, &[x, y, width, height, min_z, max_z]) => Method::SetViewport {
                viewport: Viewport { x, y, width, height, min_z: float(min_z), max_z: float(max_z) },
            },
            (Key::Scissor, &[left, top, right, bottom]) => {
                Method::SetScissorRect { rect: Some(Rect::new(left as i32, top as i32, right as i32, bottom as i32)) }
            }
            (Key::Render(state), &[value]) if Key::emulated().any(|emulated| emulated == key) => {
                Method::SetRenderState { state, value }
            }
            _ => {
                state.settings.insert(key, value);
                return OK;
            }
        };
        self.ask(device, method).and(OK)
    }

    pub(super) fn set_word(&mut self, key: Key, word: u32) -> Outcome {
        self.write(self.this, key, Value::of([word]))
    }

    pub(super) fn word(&mut self, key: Key) -> Outcome<u32> {
        Ok(self.read(self.this, key)?.words[0])
    }

    /// `words` is the structure that the SDK gives this key.
    pub(super) fn set_words(&mut self, key: Key, words: &Array<u32>) -> Outcome {
        // SAFETY: the structure has this many words.
        let value = Value::of(unsafe { words.items() }?.take(key.length()));
        self.write(self.this, key, value)
    }

    /// `out` is the structure that the SDK gives this key.
    pub(super) fn get_words(&mut self, key: Key, out: &Array<u32>) -> Outcome {
        let words = self.read(self.this, key)?.words;
        // SAFETY: a value has as many words as its structure.
        unsafe { out.write(words) }
    }

    pub(super) fn set_registers(
        &mut self,
        stage: Stage,
        bank: Bank,
        first: u32,
        words: &Array<u32>,
        count: u32,
    ) -> Outcome {
        // SAFETY: the caller has the words of `count` registers.
        let mut words = unsafe { words.items() }?;
        for key in registers(stage, bank, first, count)? {
            self.write(self.this, key, Value::of(words.by_ref().take(key.length())))?;
        }
        OK
    }

    pub(super) fn get_registers(
        &mut self,
        stage: Stage,
        bank: Bank,
        first: u32,
        out: &Array<u32>,
        count: u32,
    ) -> Outcome {
        let values: Outcome<Vec<_>> =
            registers(stage, bank, first, count)?.map(|key| self.read(self.this, key)).collect();
        // SAFETY: the caller has room for `count` registers.
        unsafe { out.write(values?.into_iter().flat_map(|value| value.words)) }
    }

    pub(super) fn set_object<const WORDS: usize>(
        &mut self,
        key: Key,
        object: Handle,
        kinds: &[Kind],
        words: [u32; WORDS],
    ) -> Outcome {
        let object = self.bind(object, kinds)?;
        self.write(self.this, key, Value { object, ..Value::of(words) })
    }

    pub(super) fn get_object(&mut self, key: Key, out: &OutObject) -> Outcome {
        let bound = self.read(self.this, key)?.object;
        self.hand_out(bound.map_or(Handle::NULL, |bound| bound.handle), out)
    }

    pub(super) fn stream_source(&mut self, stream: u32, out: OutObject, offset: Out<u32>, stride: Out<u32>) -> Outcome {
        let words = self.read(self.this, Key::Stream(stream))?.words;
        offset.offer(words[0]);
        stride.offer(words[1]);
        self.get_object(Key::Stream(stream), &out)
    }

    pub(super) fn set_light(&mut self, index: u32, light: Array<u32>) -> Outcome {
        self.set_words(Key::Light(index), &light)?;
        data!(self, Device).settings.entry(Key::LightEnabled(index)).or_insert_with(|| Value::of([0]));
        OK
    }

    pub(super) fn enable_light(&mut self, index: u32, on: bool) -> Outcome {
        data!(self, Device).settings.entry(Key::Light(index)).or_insert_with(default_light);
        self.set_word(Key::LightEnabled(index), on.into())
    }

    /// The new matrix is applied first.
    pub(super) fn multiply_transform(&mut self, matrix: u32, by: Array<f32>) -> Outcome {
        // SAFETY: a matrix has sixteen elements.
        let by: Vec<_> = unsafe { by.items() }?.take(16).collect();
        let old = self.read(self.this, Key::Transform(matrix))?.words;
        let element = |at: usize| (0..4).map(|k| by[at / 4 * 4 + k] * f32::from_bits(old[k * 4 + at % 4])).sum::<f32>();
        self.write(self.this, Key::Transform(matrix), Value::of((0..16).map(|at| element(at).to_bits())))
    }
}

const RECORDING: &str = "a state block is being recorded";

impl Shell {
    pub(super) fn create_state_block(&mut self, kind: StateBlockType, out: OutObject) -> Outcome {
        let block = self.captured(self.this, Block { kind: Some(kind), settings: Settings::new() })?;
        self.create(Method::CreateStateBlock { kind }, Kind::StateBlock, &out)?;
        self.furnish(&out, Data::Block(block))
    }

    pub(super) fn begin_state_block(&mut self) -> Outcome {
        let recording = &mut data!(self, Device).recording;
        require(recording.is_none(), RECORDING)?;
        *recording = Some(Settings::new());
        OK
    }

    pub(super) fn end_state_block(&mut self, out: OutObject) -> Outcome {
        let settings = data!(self, Device).recording.take().ok_or(invalid("no state block is being recorded"))?;
        self.create(Method::CreateStateBlock { kind: StateBlockType::ALL }, Kind::StateBlock, &out)?;
        self.furnish(&out, Data::Block(Block { kind: None, settings }))
    }

    /// `block` with the values that are in force.
    fn captured(&mut self, device: Handle, block: Block) -> Outcome<Block> {
        let state = data!(self, device, Device);
        require(state.recording.is_none(), RECORDING)?;
        let keys: Vec<_> = match block.kind {
            Some(kind) => state.settings.keys().copied().chain(Key::emulated()).filter(|key| key.is_in(kind)).collect(),
            None => block.settings.keys().copied().collect(),
        };
        let settings = keys.into_iter().filter_map(|key| Some((key, self.read(device, key).ok()?))).collect();
        Ok(Block { settings, ..block })
    }

    fn capture(&mut self) -> Outcome {
        let (device, block) = (self.objects.get(self.this)?.device, data!(self, Block).clone());
        let captured = self.captured(device, block)?;
        *data!(self, Block) = captured;
        OK
    }

    fn apply_block(&mut self) -> Outcome {
        let (device, Block { kind, settings }) = (self.objects.get(self.this)?.device, data!(self, Block).clone());
        let state = data!(self, device, Device);
        require(state.recording.is_none(), RECORDING)?;
        state.settings.retain(|key, _| key.default().is_none() || !kind.is_some_and(|kind| key.is_in(kind)));
        settings.into_iter().try_for_each(|(key, value)| self.write(device, key, value).map(drop)).and(OK)
    }
}
