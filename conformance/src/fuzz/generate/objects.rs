//! Moves that count references and go from one object to another.

use flipcheck_api::{Interface, Method};

use super::{Generator, Kind};

impl Generator<'_, '_> {
    /// Mostly a child: without its device, a case has to start over.
    pub(super) fn release(&mut self) -> Option<()> {
        let any_kind = self.dice.one_in(10 * self.direct3d_rarity());
        let object = self.held(|kind| any_kind || kind > Kind::Device)?;
        self.call(object, Method::Release)?;
        // An implicit object outlives its last reference.
        let method = if self.dice.one_in(2) { Method::AddRef } else { Method::Release };
        (self.dice.one_in(8) && self.scene().is_unreferenced(object)).then(|| self.call(object, method))?
    }

    /// In any order, since children keep their parents alive.
    pub(super) fn release_everything(&mut self) -> Option<()> {
        let any_kind = self.dice.one_in(self.direct3d_rarity());
        for _ in 0..self.session.held().len() {
            let object = self.held(|kind| any_kind || kind != Kind::Direct3D)?;
            self.call(object, Method::Release);
        }
        Some(())
    }

    pub(super) fn navigate(&mut self) -> Option<()> {
        let object = self.held(|_| true)?;
        let interface = Interface(self.dice.of(Interface::NAMES.entries).1);
        let method = match (self.dice.below(8), self.scene().kind(object)?) {
            (0, _) => return self.call(object, Method::AddRef),
            (1, _) => return self.held(|_| true).and_then(|other| self.call(object, Method::IsSame { other })),
            (2, _) | (_, Kind::Direct3D) => Method::QueryInterface { interface },
            (3 | 4, Kind::Device) => Method::GetSwapChain { chain: 0 },
            (5, Kind::Device | Kind::Chain) => Method::GetBackBuffer { chain: 0, index: 0, stereo: self.dice.below(3) },
            (_, Kind::Device) => Method::GetDirect3D,
            (3..7, Kind::Surface) => Method::GetContainer { interface },
            (3..7, Kind::Texture) => Method::GetSurfaceLevel { level: self.dice.below(2) },
            _ => Method::GetDevice,
        };
        let found = self.get(object, method)?;
        let kind = self.scene().kind(found)?;
        if let Some(other) = self.held_where(|scene, held| held != found && scene.kind(held) == Some(kind)) {
            self.call(found, Method::IsSame { other });
        }
        (!self.dice.one_in(4)).then(|| self.call(found, Method::Release))?
    }
}
