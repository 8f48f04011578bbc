//! Chooses the part of a command's output that a reply has room for. Each part ends in a newline.
//!
//! Here lines are numbered from 1, through stdout and then on through stderr.

use super::Output;
use super::log::Line;
use super::stream::View;

const MARKER: &str = "STDERR:\n";
/// The longest note that stands in for omitted lines, with its newline and those that end the text around it.
const OMISSION: Room = Room { bytes: 70, lines: 1 };

#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub bytes: usize,
    pub lines: usize,
}

impl Room {
    /// What `text` takes, with the newline that ends it.
    pub fn of(text: &str) -> Room {
        Room { bytes: text.len() + usize::from(is_open(text)), lines: text.lines().count() }
    }

    pub fn less(self, other: Room) -> Room {
        Room { bytes: self.bytes.saturating_sub(other.bytes), lines: self.lines.saturating_sub(other.lines) }
    }

    pub fn beside(self, text: &str) -> Room {
        self.less(Room::of(text))
    }

    fn half(self) -> Room {
        Room { bytes: self.bytes / 2, lines: self.lines / 2 }
    }

    /// Makes room for one line, if there is enough.
    pub fn take(&mut self, line: &str) -> bool {
        let fits = self.lines > 0 && line.len() + usize::from(is_open(line)) <= self.bytes;
        if fits {
            *self = self.less(Room { bytes: line.len(), lines: 1 });
        }
        fits
    }
}

/// All that is new since the last look, if it fits. Only then does it count as shown.
pub fn whole(output: &mut Output, room: Room) -> Option<String> {
    let [stdout, stderr] = output.views();
    let mut text = all_unseen(&stdout, room)?;
    if stderr.unseen < stderr.count() {
        text += MARKER;
        text += &all_unseen(&stderr, room.beside(&text))?;
    }
    output.streams.iter_mut().for_each(|stream| stream.mark_seen(u64::MAX));
    Some(text)
}

/// Both ends of what is new in each stream, and the first line that was left out.
pub fn ends(output: &mut Output, room: Room) -> (String, Option<u64>) {
    let [stdout, stderr] = output.views();
    let room = room.beside(MARKER);
    // Half each, but what one does not need goes to the other.
    let for_stdout = all_unseen(&stderr, room.half()).map_or(room.half(), |short| room.beside(&short));
    let (mut text, omitted) = ends_of(&stdout, for_stdout, 1);
    let (rest, omitted_later) = ends_of(&stderr, room.beside(&text), 1 + stdout.count());
    if !rest.is_empty() {
        text = text + MARKER + &rest;
    }
    output.streams.iter_mut().for_each(|stream| stream.mark_seen(u64::MAX));
    (text, omitted.or(omitted_later))
}

fn all_unseen(view: &View, mut room: Room) -> Option<String> {
    let (mut text, mut next) = (String::new(), view.unseen);
    for line in view.lines(next) {
        (line.number == next && room.take(line.text)).then_some(())?;
        text += line.text;
        next += 1;
    }
    Some(ended(text))
}

/// `base` is the number that the stream's first line has in a reply.
fn ends_of(view: &View, room: Room, base: u64) -> (String, Option<u64>) {
    if let Some(text) = all_unseen(view, room) {
        return (text, None);
    }
    let (half, numbers) = (room.less(OMISSION).half(), view.unseen..view.count());
    let (head, at_head) =
        gather(view.lines(view.unseen), numbers.clone(), half, |text, bytes| &text[..text.floor_char_boundary(bytes)]);
    let (mut tail, at_tail) = gather(view.lines(view.unseen).rev(), numbers.rev(), half, |text, bytes| {
        &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
    });
    tail.reverse();
    let (first, last) = (base + view.unseen + at_head, base + view.count() - 1 - at_tail);
    let lines = if first >= last { format!("line {first} cut") } else { format!("lines {first}-{last} omitted") };
    (format!("{}[output {lines}]\n{}", ended(head.concat()), ended(tail.concat())), Some(first))
}

/// Takes lines while they fit and have the expected numbers, and says how many it took whole.
fn gather<'a>(
    lines: impl Iterator<Item = Line<'a>>,
    numbers: impl Iterator<Item = u64>,
    room: Room,
    cut: fn(&str, usize) -> &str,
) -> (Vec<&'a str>, u64) {
    let (mut taken, mut whole, mut left) = (Vec::new(), 0, room);
    for (line, _) in lines.zip(numbers).take_while(|(line, expected)| line.number == *expected) {
        if !left.take(line.text) {
            // Cut between lines, unless that would waste much of the room.
            taken.extend((left.lines > 0 && left.bytes > room.bytes / 2).then(|| cut(line.text, left.bytes - 1)));
            break;
        }
        taken.push(line.text);
        whole += 1;
    }
    (taken, whole)
}

/// As many lines from `offset` on as fit, and the number of the first that does not.
pub fn page(output: &mut Output, offset: u64, mut room: Room) -> (String, u64) {
    let (mut page, mut next, mut base) = (String::new(), offset, 1);
    for (stream, marker) in output.streams.iter_mut().zip(["", MARKER]) {
        let Some(start) = next.checked_sub(base) else { break };
        let view = stream.view();
        let (count, mut before) = (view.count(), marker.to_owned());
        for line in view.lines(start) {
            let number = base + line.number;
            if number > next {
                before += &format!("[lines {next}-{} were not kept, as the output passed 10 MB]\n", number - 1);
            }
            if is_open(&page) && !before.is_empty() {
                before.insert(0, '\n');
            }
            room = room.beside(&before);
            if !room.take(line.text) {
                break;
            }
            page = page + &std::mem::take(&mut before) + line.text;
            next = number + 1;
        }
        if (start..next - base).contains(&view.unseen) {
            stream.mark_seen(next - base);
        }
        base += count;
    }
    (ended(page), next)
}

fn is_open(text: &str) -> bool {
    !text.is_empty() && !text.ends_with('\n')
}

fn ended(text: String) -> String {
    if is_open(&text) { text + "\n" } else { text }
}
