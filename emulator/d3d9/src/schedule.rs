//! `FLIPCHECK_EVENTS`: mishaps that come at given presents, so that a program's recovery runs on demand.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mishap {
    /// Another program hangs the GPU.
    Lose,
    /// The secure desktop comes up for a moment.
    Occlude,
    /// This device hangs the GPU.
    Hang,
    /// The driver stops.
    Remove,
}

impl Mishap {
    const ALL: [Self; 4] = [Self::Lose, Self::Occlude, Self::Hang, Self::Remove];

    pub(crate) const fn name(self) -> &'static str {
        ["lose", "occlude", "hang", "remove"][self as usize]
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Schedule {
    /// The presents so far, on every device of the process.
    pub(crate) presents: u64,
    /// The latest first.
    waiting: Vec<(u64, Mishap)>,
}

impl Schedule {
    /// Reads a list such as `lose@100, hang@300`.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        // `set FLIPCHECK_EVENTS="..."` keeps its quotes.
        let items = text.trim().trim_matches('"').split([',', ';']).map(str::trim).filter(|item| !item.is_empty());
        let mut waiting = items.map(Self::parse_item).collect::<Result<Vec<_>, _>>()?;
        waiting.sort_by_key(|&(present, _)| present);
        waiting.reverse();
        Ok(Self { presents: 0, waiting })
    }

    fn parse_item(item: &str) -> Result<(u64, Mishap), String> {
        let wrong = |what: &str| format!("FLIPCHECK_EVENTS: in `{item}`, {what}");
        let (name, present) = item.split_once('@').ok_or_else(|| wrong("write EVENT@PRESENT, as in lose@100"))?;
        let mishap = Mishap::ALL.into_iter().find(|mishap| mishap.name().eq_ignore_ascii_case(name.trim()));
        let mishap = mishap.ok_or_else(|| wrong("the event must be lose, occlude, hang or remove"))?;
        let present = present.trim().parse().ok().filter(|&present| present > 0);
        Ok((present.ok_or_else(|| wrong("the present must be a number from 1, and a comma ends it"))?, mishap))
    }

    /// Takes the next mishap whose present has come.
    pub(crate) fn due(&mut self) -> Option<Mishap> {
        self.waiting.pop_if(|(present, _)| *present <= self.presents).map(|(_, mishap)| mishap)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mishaps_come_in_order_of_their_presents() {
        let mut schedule = Schedule::parse("remove@4,lose@2,hang@2").unwrap();
        let seen = [1, 2, 3, 4].map(|present| {
            schedule.presents = present;
            std::iter::from_fn(|| schedule.due()).collect::<Vec<_>>()
        });
        assert_eq!(seen, [vec![], vec![Mishap::Lose, Mishap::Hang], vec![], vec![Mishap::Remove]]);
    }

    #[test]
    fn a_list_as_people_type_it_reads_like_a_clean_one() {
        assert_eq!(Schedule::parse(" \"Lose @ 100;\tOCCLUDE@200, \"\r\n"), Schedule::parse("lose@100,occlude@200"));
        assert_eq!(Schedule::parse(""), Ok(Schedule::default()));
    }

    #[test]
    fn a_wrong_item_is_named() {
        for (item, hint) in
            [("lose", "EVENT@PRESENT"), ("loose@1", "must be lose"), ("hang@0", "from 1"), ("hang@x", "from 1")]
        {
            let error = Schedule::parse(&format!("remove@9,{item}")).unwrap_err();
            assert!(error.contains(&format!("`{item}`")) && error.contains(hint), "{error}");
        }
    }
}
