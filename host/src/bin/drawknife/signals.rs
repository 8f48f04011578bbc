//! Notices when this process is asked to end.

use std::io;
use std::process::ExitCode;

use tokio::signal::unix::{SignalKind, signal};

/// Runs `work` on this thread until it ends or a signal asks us to. The caller must then close the tools.
///
/// Commands have process groups of their own, so no signal to ours would reach them.
/// After a signal, the inner error is the exit code that a shell would report for it.
pub fn supervise<T>(work: impl Future<Output = T>) -> io::Result<Result<T, ExitCode>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let (hangup, interrupt) = (caught(SignalKind::hangup())?, caught(SignalKind::interrupt())?);
        let terminate = caught(SignalKind::terminate())?;
        Ok(tokio::select! {
            value = work => Ok(value),
            code = hangup => Err(code),
            code = interrupt => Err(code),
            code = terminate => Err(code),
        })
    })
}

/// Listens from now on, not from the first poll, so that no command starts unguarded.
fn caught(kind: SignalKind) -> io::Result<impl Future<Output = ExitCode>> {
    let mut signals = signal(kind)?;
    Ok(async move {
        signals.recv().await;
        ExitCode::from(128 + kind.as_raw_value() as u8)
    })
}
