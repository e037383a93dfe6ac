//! The seccomp filter that holds a system call until the watcher has judged it.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};

use nix::errno::Errno;
use nix::libc::{
    self, BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, sock_filter,
};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use super::calls::{CALLS, Deed};

const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xC000_003E } else { 0xC000_00B7 };
/// x32's calls have the same architecture, and numbers from here on.
const OTHER_CONVENTION: u32 = 0x4000_0000;
/// Offsets in `seccomp_data`.
const NUMBER: u32 = 0;
const ARCH: u32 = 4;
const FIRST_ARGUMENT: u32 = 16;
/// Has the kernel switch straight between the command and the watcher.
const SYNC_WAKE_UP: libc::c_ulong = 1;

pub type Call = libc::seccomp_notif;

pub struct Listener(OwnedFd);

fn program() -> Vec<sock_filter> {
    let step = |code: u32, k, jt, jf| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset| step(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
    let skip_unless = |value, steps| step(BPF_JMP | BPF_JEQ, value, 0, steps);
    let [allow, hold, kill] =
        [libc::SECCOMP_RET_ALLOW, libc::SECCOMP_RET_USER_NOTIF, libc::SECCOMP_RET_KILL_PROCESS]
            .map(|action| step(BPF_RET, action, 0, 0));
    let mut steps = vec![load(ARCH), step(BPF_JMP | BPF_JEQ, ARCHITECTURE, 1, 0), kill];
    steps.extend([load(NUMBER), step(BPF_JMP | BPF_JGE, OTHER_CONVENTION, 0, 1), kill]);
    for (number, deed) in CALLS.iter().copied().flatten() {
        let number = *number as u32;
        match deed {
            Deed::Read => steps.extend([
                skip_unless(number, 4),
                load(FIRST_ARGUMENT),
                skip_unless(0, 1),
                hold,
                allow,
            ]),
            Deed::Access(_, mode) => steps.extend([
                skip_unless(number, 4),
                load(FIRST_ARGUMENT + 8 * *mode as u32),
                step(BPF_JMP | BPF_JSET, libc::W_OK.cast_unsigned(), 0, 1),
                hold,
                allow,
            ]),
            _ => steps.extend([skip_unless(number, 1), hold]),
        }
    }
    steps.push(allow);
    steps
}

impl Listener {
    /// Filters the calling thread. Its next held call waits until another thread answers.
    pub fn install() -> io::Result<Self> {
        let mut steps = program();
        let filter = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
        let flags =
            libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        // SAFETY: `filter` points to `steps`, which outlives the call. The result is a new
        // descriptor that nothing else owns, and the ioctl takes a plain number.
        unsafe {
            let mode = libc::SECCOMP_SET_MODE_FILTER;
            let fd = Errno::result(libc::syscall(libc::SYS_seccomp, mode, flags, &filter))? as i32;
            libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP);
            Ok(Self(OwnedFd::from_raw_fd(fd)))
        }
    }

    /// The call that is waiting, unless its process has died meanwhile.
    pub fn next(&self) -> Option<Call> {
        let mut waiting = [PollFd::new(self.as_fd(), PollFlags::POLLIN)];
        poll(&mut waiting, PollTimeout::ZERO).ok()?;
        waiting[0].revents().filter(|events| events.contains(PollFlags::POLLIN))?;
        // SAFETY: the struct holds only integers, and the kernel wants it zeroed and fills it in.
        unsafe {
            let mut call: Call = std::mem::zeroed();
            let request = libc::SECCOMP_IOCTL_NOTIF_RECV;
            (libc::ioctl(self.0.as_raw_fd(), request, &raw mut call) == 0).then_some(call)
        }
    }

    /// Lets the call go ahead, or fails it.
    pub fn answer(&self, call: &Call, verdict: Result<(), Errno>) {
        let (error, flags) = match verdict {
            Ok(()) => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Err(errno) => (-(errno as i32), 0),
        };
        let answer = libc::seccomp_notif_resp { id: call.id, val: 0, error, flags };
        // SAFETY: the ioctl reads one such struct. It fails harmlessly if the process has died.
        unsafe {
            libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const answer)
        };
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
