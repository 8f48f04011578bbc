//! When to reply about a command: at its end, after a time, when it seems to want input, or when it prints something.

use std::time::{Duration, Instant};

use regex_lite::{Regex, RegexBuilder};

use super::output::View;
use super::refusal::Refusal;
use super::run::{Run, State};
use crate::call::Cancel;

const FOR_A_MATCH: Duration = Duration::from_secs(30);
/// For output that never pauses.
const FOR_A_PAUSE: Duration = Duration::from_secs(10);
/// How much silence is a pause: after a prompt, and otherwise.
const SHORT_PAUSE: Duration = Duration::from_millis(300);
const LONG_PAUSE: Duration = Duration::from_millis(1500);

/// Each ends with the command, too.
pub enum Wait {
    /// Absent for as long as it runs.
    Time(Option<Duration>),
    /// With a time, only a pause after a prompt counts.
    Pause(Option<Duration>),
    Match(Regex, Duration),
}

impl Wait {
    pub fn for_match(pattern: &str, time: Option<Duration>) -> Result<Wait, Refusal> {
        // The size bounds the work for each byte of output.
        let regex = RegexBuilder::new(pattern).multi_line(true).size_limit(100_000).build();
        Ok(Wait::Match(regex.map_err(|error| Refusal::BadPattern(error.to_string()))?, time.unwrap_or(FOR_A_MATCH)))
    }

    /// Says whether output matched. A command that is being stopped is always awaited.
    pub fn wait(&self, run: &Run, cancel: &Cancel) -> bool {
        let began = Instant::now();
        let deadline = match *self {
            Wait::Time(time) => time.map(|time| began + time),
            Wait::Pause(time) => Some(began + time.unwrap_or(FOR_A_PAUSE)),
            Wait::Match(_, time) => Some(began + time),
        };
        let mut search = Search::default();
        loop {
            let state = run.state();
            if state.end.is_some() || cancel.is_set() {
                return false;
            }
            let paused = self.pause(&state).map(|pause| state.printed.max(began) + pause);
            let due = deadline.into_iter().chain(paused).min().filter(|_| state.stopped.is_none());
            let is_due = due.is_some_and(|due| due <= Instant::now());
            match self {
                Wait::Match(regex, _) if search.reached != Some(state.printed) => {
                    let texts = search.take(&state);
                    // The command must not wait for a slow pattern.
                    drop(state);
                    if texts.iter().any(|(text, shown)| regex.find_iter(text).any(|found| found.end() > *shown)) {
                        return true;
                    }
                }
                _ if is_due => {}
                _ => run.sleep(state, due, !matches!(self, Wait::Time(_))),
            }
            if is_due {
                return false;
            }
        }
    }

    /// How much silence ends the wait, as things stand.
    fn pause(&self, state: &State) -> Option<Duration> {
        let (Wait::Pause(time), Some(terminal)) = (self, &state.terminal) else { return None };
        let prompts = terminal.reads_keys() || state.output.cursor().is_some_and(|(_, column)| column > 0);
        match (prompts && !terminal.has_unread(), time) {
            (true, None) => Some(SHORT_PAUSE),
            (true, Some(_)) | (false, None) => Some(LONG_PAUSE),
            (false, Some(_)) => None,
        }
    }
}

/// Goes through the output that is not yet shown, a batch at a time.
#[derive(Default)]
struct Search {
    /// In each stream, the first line that has not been searched in its final form.
    next: [u64; 2],
    /// The time of the newest output, once the search has got that far.
    reached: Option<Instant>,
}

impl Search {
    const BATCH_BYTES: usize = 200_000;
    /// The lines that are searched again with the next batch, for a match that spans them.
    const OVERLAP: u64 = 8;

    /// For each stream, text to search, and how many bytes at its start have been shown.
    fn take(&mut self, state: &State) -> [(String, usize); 2] {
        self.reached = Some(state.printed);
        let [stdout, stderr] = state.output.views();
        [self.batch(0, &stdout), self.batch(1, &stderr)]
    }

    fn batch(&mut self, stream: usize, view: &View) -> (String, usize) {
        let (from, mut text) = (self.next[stream].saturating_sub(Self::OVERLAP).max(view.unseen), String::new());
        self.next[stream] = view.settled();
        for line in view.lines(from) {
            if text.len() > Self::BATCH_BYTES && line.number < view.settled() {
                (self.next[stream], self.reached) = (line.number, None);
                break;
            }
            text += line.text;
        }
        (text, if from == view.unseen { view.unchanged } else { 0 })
    }
}
