//! The overlay's layers, and mending the two ways in which it is unlike a real file system: it
//! cannot rename a folder, and a write parts a file from its other hard links.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown};
use std::path::{Path, PathBuf};
use std::time::Instant;

use nix::errno::Errno;
use nix::libc;
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::sys::statvfs::statvfs;
use nix::unistd::{AccessFlags, access};

use super::SCRATCH;
use crate::error::cause;
use crate::review::preview::Gap;
use crate::review::preview::files::{self, FileId};

/// All that the command writes is in memory, and gone with the namespace.
const SCRATCH_OPTIONS: &str = "size=1000000000,nr_inodes=500000,mode=755";
const STAND_IN: &str = ".xchat-preview.tmp";

pub struct Layers {
    pub root: PathBuf,
    /// The folder as it really is.
    pub lower: PathBuf,
    /// What the command has changed.
    pub upper: PathBuf,
    /// By inode in the upper layer, the first path from the root of what was renamed or linked.
    pub origins: HashMap<u64, PathBuf>,
    /// The paths that were emptied, removed or renamed over.
    pub replaced: HashSet<PathBuf>,
    /// Those that the stand-in for the root was given.
    pub root_attributes: Option<files::Attributes>,
    links: Option<HashMap<FileId, Vec<PathBuf>>>,
    rejoined: HashSet<FileId>,
    deadline: Instant,
}

impl Layers {
    /// Makes every mount read-only, and then puts the overlay over `root`.
    pub fn mount(root: &Path, deadline: Instant) -> io::Result<Self> {
        let step = |what: &'static str| {
            move |error: io::Error| io::Error::other(format!("cannot {what}: {}", cause(&error)))
        };
        let [lower, upper, work, temporary] =
            ["lower", "upper", "work", "tmp"].map(|name| Path::new(SCRATCH).join(name));
        let flags = MsFlags::MS_NOSUID | MsFlags::MS_NODEV;
        let prepare = || -> io::Result<()> {
            unshare(CloneFlags::CLONE_NEWNS)?;
            make_all_read_only()?;
            mount(Some("tmpfs"), SCRATCH, Some("tmpfs"), flags, Some(SCRATCH_OPTIONS))?;
            [&lower, &upper, &work, &temporary].into_iter().try_for_each(fs::create_dir)?;
            Ok(mount(Some(root), &lower, None::<&str>, MsFlags::MS_BIND, None::<&str>)?)
        };
        prepare().map_err(step("mount"))?;
        xattr::set(&work, "user.probe", b"").map_err(step("do without Linux 6.6"))?;
        copy_attributes(&lower, &upper)?;
        let root_attributes = own_attributes(&upper);
        let options = format!(
            "lowerdir={SCRATCH}/lower,upperdir={SCRATCH}/upper,workdir={SCRATCH}/work,userxattr"
        );
        mount(Some("overlay"), root, Some("overlay"), flags, Some(&*options))
            .map_err(|errno| step("mount the overlay")(errno.into()))?;
        let (root, (origins, replaced, links, rejoined)) = (root.to_owned(), Default::default());
        Ok(Self {
            root,
            lower,
            upper,
            origins,
            replaced,
            root_attributes,
            links,
            rejoined,
            deadline,
        })
    }

    pub fn temporary(&self) -> PathBuf {
        Path::new(SCRATCH).join("tmp")
    }

    /// How many more bytes can be written.
    pub fn room(&self) -> u64 {
        let free = statvfs(SCRATCH).ok().filter(|free| free.files_available() > 0);
        free.map_or(0, |free| free.blocks_available() * free.fragment_size())
    }

    fn name<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    fn in_upper(&self, path: &Path) -> Option<Metadata> {
        self.upper.join(self.name(path)).symlink_metadata().ok()
    }

    fn in_lower(&self, path: &Path) -> Option<Metadata> {
        self.lower.join(self.name(path)).symlink_metadata().ok()
    }

    /// Whether the command itself made this, in the overlay.
    pub fn is_new(&self, path: &Path) -> bool {
        path.starts_with(&self.root) && self.in_lower(path).is_none()
    }

    /// A copy that does not fit is taken back at once, so it would leave no trace to be found.
    fn ensure_room(&self, path: &Path, found: &Metadata) -> Result<(), Gap> {
        if Instant::now() > self.deadline {
            return Err(Gap::OutOfTime);
        }
        let is_short = self.in_upper(path).is_none() && found.blocks() * 512 >= self.room();
        if is_short { Err(Gap::OutOfSpace) } else { Ok(()) }
    }

    /// Has the file's other names share the copy that is about to be made.
    pub fn prepare_write(&mut self, path: &Path) -> Result<(), Gap> {
        let first_name = match self.in_upper(path) {
            Some(copy) => self.origins.get(&copy.ino()).cloned(),
            None => Some(self.name(path).to_owned()),
        };
        let real = first_name.and_then(|name| self.lower.join(name).symlink_metadata().ok());
        let Some(real) = real.filter(Metadata::is_file) else { return Ok(()) };
        self.ensure_room(path, &real)?;
        if real.nlink() == 1 || !self.rejoined.insert(files::id_of(&real)) {
            return Ok(());
        }
        let links = self.links.get_or_insert_with(|| files::hard_links(&self.lower, self.deadline));
        let names = links.remove(&files::id_of(&real)).unwrap_or_default();
        let others = names.iter().filter_map(|name| name.strip_prefix(&self.lower).ok());
        for other in others.map(|name| self.root.join(name)) {
            if other != path && self.in_upper(&other).is_none() && other.is_file() {
                let stand_in = other.with_file_name(STAND_IN);
                let joined =
                    fs::hard_link(path, &stand_in).and_then(|()| fs::rename(stand_in, &other));
                joined.map_err(|_| Gap::Foreign(other))?;
            }
        }
        let has_all = names.len() as u64 == real.nlink();
        if has_all { Ok(()) } else { Err(Gap::LinkedOutside(path.to_owned())) }
    }

    /// Brings a file or a whole folder into the upper layer, where it can be renamed and traced.
    pub fn prepare_move(&mut self, path: &Path) -> Result<(), Gap> {
        let is_traced = self.in_upper(path).is_some_and(|it| self.origins.contains_key(&it.ino()));
        if is_traced || self.in_lower(path).is_none() {
            return Ok(());
        }
        let stand_in = path.with_file_name(STAND_IN);
        let lifted = self.lift(path, &stand_in);
        match fs::rename(&stand_in, path) {
            Err(error) if lifted.is_ok() => Err(gap_of(path, &error)),
            _ => lifted,
        }
    }

    fn lift(&mut self, from: &Path, to: &Path) -> Result<(), Gap> {
        let gap = |error: io::Error| gap_of(from, &error);
        let found = from.symlink_metadata().map_err(gap)?;
        self.ensure_room(from, &found)?;
        if found.is_dir() {
            fs::create_dir(to).map_err(gap)?;
            let names = fs::read_dir(from).map_err(gap)?.flatten().map(|entry| entry.file_name());
            for name in names.collect::<Vec<_>>() {
                self.lift(&from.join(&name), &to.join(&name))?;
            }
            copy_attributes(from, to).and_then(|()| fs::remove_dir(from)).map_err(gap)?;
        } else {
            fs::rename(from, to).map_err(gap)?;
        }
        if let Some(copy) = self.in_upper(to) {
            let name = self.name(from).to_owned();
            self.origins.entry(copy.ino()).or_insert(name);
        }
        Ok(())
    }
}

fn gap_of(path: &Path, error: &io::Error) -> Gap {
    match error.kind() {
        io::ErrorKind::StorageFull => Gap::OutOfSpace,
        _ => Gap::Foreign(path.to_owned()),
    }
}

/// Less those that the overlay and the system's security put there.
pub fn own_attributes(path: &Path) -> Option<files::Attributes> {
    let mut found = files::attributes(path)?;
    found.retain(|name, _| !name.starts_with("user.overlay.") && name != "security.selinux");
    Some(found)
}

fn copy_attributes(from: &Path, to: &Path) -> io::Result<()> {
    let found = from.symlink_metadata()?;
    let mut mode = files::permissions(&found);
    if lchown(to, Some(found.uid()), None).is_err() {
        // The copy is ours, and must not allow more than someone else's folder does. The mount is
        // read-only, which the kernel says only to those who could otherwise write.
        let is_denied = access(from, AccessFlags::W_OK) == Err(Errno::EACCES);
        mode = if is_denied { mode & !0o200 } else { mode };
    }
    let _ = lchown(to, None, Some(found.gid()));
    // An ACL that names another user cannot be set from here.
    for (name, value) in xattr::list(from)
        .into_iter()
        .flatten()
        .filter_map(|it| Some((it.clone(), xattr::get(from, it).ok()??)))
    {
        let _ = xattr::set(to, name, &value);
    }
    files::set_modified(to, files::modified(&found))?;
    fs::set_permissions(to, Permissions::from_mode(mode))
}

/// bubblewrap leaves /proc and the devices writable, where root could change a mode for good.
fn make_all_read_only() -> io::Result<()> {
    // `mount_attr`: what to set, what to clear, the propagation, and a user namespace.
    let change: [u64; 4] = [libc::MOUNT_ATTR_RDONLY, 0, libc::MS_PRIVATE, 0];
    let (call, root, size) = (libc::SYS_mount_setattr, c"/".as_ptr(), size_of_val(&change));
    // SAFETY: the path ends in a NUL, and the array has the struct's layout and the size given.
    Errno::result(unsafe {
        libc::syscall(call, libc::AT_FDCWD, root, libc::AT_RECURSIVE, change.as_ptr(), size)
    })?;
    Ok(())
}
