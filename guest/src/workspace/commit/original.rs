//! A file as it was when a plan loaded it, and the checks that it is still so.

use super::leases::Leases;
use crate::refusal::{PathProblem, Refusal};
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::{Place, Reader, Stamp, Status};

pub struct Original {
    pub place: Place,
    pub status: Status,
    identity: u128,
    /// Only the start, if the file is over the edit cap.
    pub bytes: Vec<u8>,
}

impl Original {
    /// Reads up to `cap` bytes of a file whose lock is held.
    pub fn load(place: &Place, identity: u128, cap: usize, leases: &mut Leases) -> Result<Original, Refusal> {
        let failed = |error| place.failed(error);
        // Opened for writing, so that a file the user may not write is refused although a rename would work.
        let file = place.open_to_change().map_err(failed)?;
        let mut status = Status::from(file.stat().map_err(failed)?);
        if status.links > 1 {
            leases.take_shared(place, identity).map_err(failed)?;
            status = file.stat().map_err(failed)?.into();
        }
        let bytes = Reader::new(file).take_bytes(status.size, cap).map_err(|error| place.unreadable(error))?;
        if bytes.len() as u64 != status.size.min(cap as u64) {
            return Err(place.refuse(PathProblem::ChangedMeanwhile));
        }
        Ok(Original { place: place.clone(), status, identity, bytes })
    }

    pub fn is_whole(&self) -> bool {
        self.bytes.len() as u64 == self.status.size
    }

    pub fn stamp(&self) -> Stamp {
        if self.is_whole() { Stamp::of(&self.bytes) } else { Stamp::of_large(self.status) }
    }

    /// Times are too coarse to show every change of the same size, so the bytes are compared.
    pub fn check_bytes(&self) -> Result<(), Refusal> {
        let place = &self.place;
        match self.is_whole().then(|| Reader::open(place).map(|mut reader| reader.holds(&self.bytes))) {
            None | Some(Ok(Ok(true))) => Ok(()),
            Some(Ok(Ok(false)) | Err(ErrorCode::NoEntry)) => Err(place.refuse(PathProblem::ChangedMeanwhile)),
            Some(Ok(Err(error))) => Err(place.unreadable(error)),
            Some(Err(error)) => Err(place.failed(error)),
        }
    }

    /// The quick look just before the file is replaced.
    pub fn check_status(&self) -> Result<(), Refusal> {
        let (place, failed) = (&self.place, |error| self.place.failed(error));
        let is_same =
            place.status().map_err(failed)? == Some(self.status) && place.identity().map_err(failed)? == self.identity;
        if is_same { Ok(()) } else { Err(place.refuse(PathProblem::ChangedMeanwhile)) }
    }
}
