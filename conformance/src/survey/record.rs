//! A survey as a file, and as evidence.

use flipcheck_api::Hardware;
use flipcheck_model::{Question, Readings};
use serde::{Deserialize, Serialize};

use super::experiment::pinned;

/// The version of a survey's file.
pub const VERSION: u32 = 1;

/// Which readings one target takes. Its JSON is the file that `survey --out` writes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Survey {
    /// The version of the format.
    #[serde(rename = "flipcheck_survey")]
    pub format: u32,
    /// The target's name.
    pub target: String,
    /// One for each question that was asked.
    pub questions: Vec<Answer>,
    /// What the target said that it has.
    pub hardware: Hardware,
}

/// What a survey learnt about one question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    /// The question's id.
    pub id: String,
    /// The readings that fit every reply.
    pub readings: Vec<String>,
    /// Why more than one is left, if more are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Each line that was played, with its reply, for each script.
    #[serde(default)]
    pub transcripts: Vec<Vec<String>>,
}

/// Why a file is no survey.
#[derive(Debug, thiserror::Error)]
pub enum SurveyError {
    /// It is not the JSON of one.
    #[error("it is not a survey: {0}")]
    Malformed(#[from] serde_json::Error),
    /// Another version of flipcheck wrote it.
    #[error("it has format {0}, and this flipcheck reads format {VERSION}")]
    Version(u32),
    /// It names a question that does not exist.
    #[error("it answers the unknown question `{0}`")]
    Question(String),
    /// It leaves a question no reading, or one that does not exist.
    #[error("its readings of `{0}` are not among that question's")]
    Reading(Question),
}

impl std::str::FromStr for Survey {
    type Err = SurveyError;

    fn from_str(text: &str) -> Result<Self, SurveyError> {
        #[derive(Deserialize)]
        struct Heading {
            flipcheck_survey: u32,
        }
        let Heading { flipcheck_survey: format } = serde_json::from_str(text)?;
        if format != VERSION {
            return Err(SurveyError::Version(format));
        }
        let survey: Self = serde_json::from_str(text)?;
        survey.narrow(Readings::all()).and(Ok(survey))
    }
}

impl Survey {
    /// `readings` without those that the survey rules out. Where it would leave none, they stay as they are.
    pub fn narrow(&self, readings: Readings) -> Result<Readings, SurveyError> {
        self.questions.iter().try_fold(readings, |readings, answer| {
            let question = Question::from_id(&answer.id).ok_or_else(|| SurveyError::Question(answer.id.clone()))?;
            let exists = |name: &String| question.readings().iter().any(|it| it.name.eq_ignore_ascii_case(name));
            if answer.readings.is_empty() || !answer.readings.iter().all(exists) {
                return Err(SurveyError::Reading(question));
            }
            let left = answer.readings.iter().filter_map(|name| readings.intersect(&pinned(readings, question, name)));
            Ok(left.reduce(|all, next| all.union(&next)).unwrap_or(readings))
        })
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a survey has only strings for keys") + "\n"
    }
}
