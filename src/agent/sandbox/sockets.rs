//! The seccomp filter that keeps a confined command from Unix sockets, which no mount does.

use std::fs::File;
use std::io;

/// A file for bubblewrap's `--seccomp`.
#[cfg(target_os = "linux")]
pub fn filter() -> io::Result<File> {
    use std::os::unix::fs::FileExt;

    let mut bytes = Vec::new();
    for step in program().map_err(io::Error::other)? {
        bytes.extend(
            [&step.code.to_ne_bytes()[..], &[step.jt, step.jf], &step.k.to_ne_bytes()].concat(),
        );
    }
    tempfile::tempfile().and_then(|file| file.write_all_at(&bytes, 0).map(|()| file))
}

#[cfg(target_os = "linux")]
fn program() -> Result<seccompiler::BpfProgram, seccompiler::BackendError> {
    use nix::libc;
    use seccompiler::{
        SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
    };

    let when = |argument, test, value: i32| {
        let value = value.unsigned_abs().into();
        SeccompRule::new(vec![SeccompCondition::new(
            argument,
            SeccompCmpArgLen::Dword,
            test,
            value,
        )?])
    };
    // A pair of streams leads nowhere, but a datagram socket can be sent to any address.
    let pair_of = |kind| when(1, SeccompCmpOp::MaskedEq(0xf), kind);
    let calls = [
        (libc::SYS_socket, vec![when(0, SeccompCmpOp::Eq, libc::AF_UNIX)?]),
        (libc::SYS_socketpair, vec![pair_of(libc::SOCK_DGRAM)?, pair_of(libc::SOCK_RAW)?]),
        (libc::SYS_io_uring_setup, Vec::new()),
    ];
    // x32 has the same calls under other numbers.
    let twins = calls.clone().map(|(number, rules)| (number | 0x4000_0000, rules));
    let (allow, refuse) = (SeccompAction::Allow, SeccompAction::Errno(libc::EACCES.unsigned_abs()));
    let rules = calls.into_iter().chain(twins).collect();
    SeccompFilter::new(rules, allow, refuse, std::env::consts::ARCH.try_into()?)?.try_into()
}

#[cfg(not(target_os = "linux"))]
pub fn filter() -> io::Result<File> {
    Err(io::Error::other("it needs Linux"))
}
