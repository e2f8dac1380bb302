//! The report as JUnit XML, for CI.

use askama::Template;

use super::text::printable;
use super::{Group, Report, Section, Standing};

#[derive(Template)]
#[template(path = "junit.xml")]
struct Document<'a> {
    command: &'a str,
    suites: Vec<Suite>,
}

struct Suite {
    name: String,
    tests: Vec<Test>,
}

struct Test {
    name: String,
    /// The element that says why it did not pass, with its message and its body.
    problem: Option<(&'static str, String, String)>,
}

impl Suite {
    fn count(&self, element: &str) -> usize {
        self.tests.iter().filter(|test| test.problem.as_ref().is_some_and(|(own, ..)| *own == element)).count()
    }
}

impl Test {
    fn new(name: &str, standing: Standing<'_>) -> Self {
        let problem = match standing {
            Standing::Passed => None,
            Standing::Failed(groups) => {
                let body = groups.iter().map(|group| group.to_string()).collect();
                Some(("failure", printable(&groups[0].entry.finding.message), body))
            }
            Standing::Accepted => Some(("skipped", "accepted by the baseline".to_owned(), String::new())),
            Standing::Unsupported(why) => Some(("skipped", format!("unsupported: {}", printable(why)), String::new())),
        };
        Self { name: printable(name), problem }
    }
}

impl Report {
    /// One test for each script, and one for each error that is in none of them.
    pub fn junit(&self) -> String {
        let nothing = [Section { name: "model".to_owned(), ..Section::default() }];
        let sections = if self.targets.is_empty() { &nothing[..] } else { &self.targets };
        let suites = sections.iter().map(|section| self.suite(section)).collect();
        Document { command: &self.command, suites }.to_string()
    }

    fn suite(&self, section: &Section) -> Suite {
        let is_loose = |group: &&Group| {
            let in_case = section.cases.iter().any(|case| group.is_in(&section.name, &case.name));
            group.is_error() && group.target == section.name && !in_case
        };
        let name = |group: &Group| format!("{} at {}", group.entry.finding.rule, group.entry.finding.method);
        let mut tests: Vec<_> = (section.cases.iter().map(|case| Test::new(&case.name, self.standing(section, case))))
            .chain(
                self.findings
                    .iter()
                    .filter(is_loose)
                    .map(|group| Test::new(&name(group), Standing::Failed(vec![group]))),
            )
            .chain(self.accepted.iter().filter(is_loose).map(|group| Test::new(&name(group), Standing::Accepted)))
            .collect();
        if tests.is_empty() {
            tests.push(Test::new(&self.command, Standing::Passed));
        }
        Suite { name: printable(&section.name), tests }
    }
}
