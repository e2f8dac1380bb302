//! The tables of rules and questions hold together.

use std::collections::HashSet;

use flipcheck_model::{Evidence, Profile, Question, Rule, Runtime, Standing};

#[test]
fn the_two_pages_give_37_documented_core_rules() {
    let core: Vec<_> = Rule::ALL.iter().filter(|rule| rule.is_core()).collect();
    assert_eq!(core.len(), 37);
    for rule in core {
        let source = rule.source();
        assert!(source.contains("d3dpresentflag") || source.contains("presentex"), "{rule}: {source}");
    }
}

#[test]
fn no_id_names_two_things() {
    let ids: Vec<_> = Rule::ALL.iter().map(|rule| rule.id()).chain(Question::ALL.iter().map(|q| q.id())).collect();
    assert_eq!(ids.iter().collect::<HashSet<_>>().len(), ids.len());
}

#[test]
fn a_test_is_evidence_only_for_the_runtime_that_it_ran_on() {
    assert_eq!(Rule::LockTwice.evidence_on(Runtime::Nine), Evidence::Observed);
    assert_eq!(Rule::LockTwice.evidence_on(Runtime::Ex), Evidence::Inferred);
    assert_eq!(Rule::LockableRequired.evidence_on(Runtime::Ex), Evidence::Documented);
    assert_eq!(Rule::DiscardOne.evidence(), Evidence::Documented, "a bug report is no observation");
}

#[test]
fn each_of_the_25_topics_has_a_question() {
    let topics: HashSet<_> = Question::ALL.iter().map(|question| question.topic()).collect();
    assert_eq!(topics, (1..=25).collect());
}

#[test]
fn strict_narrows_windows_and_neither_has_a_refuted_reading() {
    let (windows, strict) = (Profile::Windows.readings(), Profile::Strict.readings());
    assert_eq!(windows.intersect(&strict), Some(strict));
    for &question in Question::ALL {
        assert!(question.readings().len() >= 2, "{question}");
        assert!(windows.live(question).all(|reading| reading.standing != Standing::Refuted), "{question}");
        assert!(strict.live(question).all(|reading| reading.standing != Standing::Lenient), "{question}");
    }
}
