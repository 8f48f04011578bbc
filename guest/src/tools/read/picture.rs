//! An image, scaled down if it is large and the host has codecs.

use crate::imports::{Aids, Unaided};
use crate::refusal::{PathProblem, Refusal};
use crate::text::image::{self, BEST_SIDE, Flaw, MOST_BYTES, MOST_BYTES_TO_SCALE, MOST_PIXELS_TO_SCALE, MOST_SIDE};
use crate::workspace::Opened;

pub struct Picture {
    pub mime_type: &'static str,
    pub bytes: Vec<u8>,
    /// Width and height.
    pub size: (usize, usize),
    /// The size of the file's own image, if this is a smaller copy.
    pub original: Option<(usize, usize)>,
}

pub fn of(file: &mut Opened, aids: Option<Aids>) -> Result<Picture, Refusal> {
    let unfit = |flaw| file.place.refuse(PathProblem::Image(flaw));
    if file.status.size > MOST_BYTES_TO_SCALE as u64 {
        return Err(unfit(Flaw::TooLargeToScale));
    }
    let bytes = file.source.reader.take_bytes(file.status.size, MOST_BYTES_TO_SCALE);
    let own = Picture::new(bytes.map_err(|error| file.place.unreadable(error))?, None).map_err(unfit)?;
    let (width, height) = own.size;
    let fits = |side: usize| width.max(height) <= side && own.bytes.len() <= MOST_BYTES;
    let may_scale = width as u64 * height as u64 <= MOST_PIXELS_TO_SCALE;

    let aids = aids.filter(|_| may_scale && !fits(BEST_SIDE));
    match aids.map(|aids| (aids.shrink)(&own.bytes, BEST_SIDE as u32, MOST_BYTES as u32)) {
        Some(Ok(smaller)) => Picture::new(smaller, Some(own.size)).map_err(unfit),
        Some(Err(Unaided::Loading)) => Err(Refusal::Loading),
        _ if fits(MOST_SIDE) => Ok(own),
        _ => Err(unfit(if may_scale { Flaw::NotScaled { width, height } } else { Flaw::TooLargeToScale })),
    }
}

impl Picture {
    fn new(bytes: Vec<u8>, original: Option<(usize, usize)>) -> Result<Picture, Flaw> {
        Ok(Picture {
            mime_type: image::mime_type(&bytes).ok_or(Flaw::Damaged)?,
            size: image::check(&bytes)?,
            bytes,
            original,
        })
    }
}
