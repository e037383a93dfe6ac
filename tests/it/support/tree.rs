//! A folder full of awkward files, whoever works in it, and the truth about what it holds.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::world::{Outcome, XCHAT, run};
use super::{World, skip};

/// Belongs to no account.
pub const ORDINARY_USER: u32 = 54_321;

pub const FILES: &str = r#"
mkdir -p src/deep/er docs empty 'a dir' links
for name in a.txt b.txt c.log d.log src/main.c src/util.c src/deep/er/x.c docs/guide.md \
    'two words.txt' 'a dir/in side' -rf --help $'new\nline' $'bad\xff' 文件 .hidden links/one; do
    printf 'text of %s\nsecond line\n' "$name" >"./$name"
done
head -c 300000 /dev/urandom >big.bin
: >zero
ln links/one links/two; ln links/one three
ln -s a.txt to-a; ln -s src to-src; ln -s nowhere dangling
chmod 755 src/main.c; chmod 444 docs/guide.md; chmod 750 docs
"#;

pub const REPOSITORY: &str = r#"
git init -q --template= -b main . && git config user.email t@t && git config user.name t
git config maintenance.auto false
echo '*.log' >.gitignore; git add . && git commit -qm one
echo two >>src/util.c; echo two >added; git add . && git commit -qm two
echo dirty >>a.txt; rm b.txt; mkdir -p new/sub; echo mine >new/sub/file; echo mine >untracked
"#;

/// A busy machine must not make a preview run out of time.
pub const PATIENT: &str = "[safety]\ntool_timeout = 180\nsummary_timeout = 60\n";

/// So that a restored time cannot be right by chance.
const AGE: &str = "find . -exec touch -h -d '2020-02-03 04:05:06.789' {} +";

#[derive(Clone, Copy)]
pub enum Who {
    Root,
    Ordinary,
    /// Whoever runs the tests.
    Tester,
}

pub struct Desk {
    pub world: World,
    pub user: Option<u32>,
    _binary: Option<tempfile::TempDir>,
}

impl Desk {
    pub fn new(who: Who) -> Option<Self> {
        Self::of(World::new(), who)
    }

    /// For many files, which some disks take minutes to delete.
    pub fn in_memory(who: Who) -> Option<Self> {
        // A container's is often small, and runs no program.
        #[cfg(target_os = "linux")]
        let suits = nix::sys::statvfs::statvfs("/dev/shm").is_ok_and(|it| {
            it.blocks_available() * it.fragment_size() > 500_000_000
                && !it.flags().contains(nix::sys::statvfs::FsFlags::ST_NOEXEC)
        });
        #[cfg(not(target_os = "linux"))]
        let suits = false;
        Self::of(if suits { World::below(Path::new("/dev/shm")) } else { World::new() }, who)
    }

    fn of(world: World, who: Who) -> Option<Self> {
        let is_root = nix::unistd::geteuid().is_root();
        world.configure(PATIENT);
        let user = match who {
            Who::Root if !is_root => {
                super::say("SKIPPED: the tests do not run as root, so neither does this one");
                return None;
            }
            Who::Ordinary if is_root => Some(ORDINARY_USER),
            _ => None,
        };
        let mut _binary = None;
        if let Some(user) = user {
            // The build folder may be closed to others.
            if world.program(XCHAT).arg("--version").uid(user).gid(user).output().is_err() {
                let dir = _binary.insert(tempfile::tempdir().unwrap()).path();
                let (binary, link) = (dir.join("xchat"), world.root.join("bin/xchat"));
                std::os::unix::fs::chown(dir, Some(user), None).unwrap();
                if fs::hard_link(XCHAT, &binary).is_err() {
                    run(world.program("cp").arg(XCHAT).arg(&binary)).exits(0);
                }
                fs::remove_file(&link).unwrap();
                std::os::unix::fs::symlink(binary, link).unwrap();
            }
            for dir in ["", "home", "home/.config", "work", "run"] {
                std::os::unix::fs::chown(world.root.join(dir), Some(user), Some(user)).unwrap();
            }
        }
        Some(Self { world, user, _binary })
    }

    /// Itself, if previews run over an overlay here.
    pub fn with_overlay(self) -> Option<Self> {
        let probe = self.xchat(&["preview", "true"]).exits(0).stdout;
        if probe.contains("was not tried") { skip(&probe) } else { Some(self) }
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = self.world.program(program);
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(self.world.root.join("bin/xchat"));
        command.args(arguments);
        command
    }

    pub fn xchat(&self, arguments: &[&str]) -> Outcome {
        run(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn bash(&self, script: &str) {
        run(self.program("bash").args(["-ec", script])).exits(0);
    }

    /// Empties the working folder, and fills it by `script`.
    #[track_caller]
    pub fn lay(&self, script: &str) -> Tree {
        self.bash(&format!("chmod -R u+rwX .; find . -mindepth 1 -delete\n{script}\n{AGE}"));
        self.tree()
    }

    pub fn tree(&self) -> Tree {
        Tree::of(&self.world.work)
    }

    /// Whether the report is complete, and its changes as [`Tree::changes_to`] words them.
    #[track_caller]
    pub fn preview(&self, line: &str) -> (bool, BTreeSet<String>, String) {
        let Outcome { stdout, stderr, .. } =
            self.xchat(&["preview", "--json", "--", line]).exits(0);
        let report: serde_json::Value = serde_json::from_str(&stdout).unwrap();
        let word = |change: &serde_json::Value| {
            let from =
                change["from"].as_str().map_or(String::new(), |from| format!(" from {from}"));
            format!(
                "{} {}{from}",
                change["change"].as_str().unwrap(),
                change["path"].as_str().unwrap()
            )
        };
        let changes = report["changes"].as_array().unwrap();
        let worded: BTreeSet<_> = changes.iter().map(word).collect();
        assert_eq!(worded.len(), changes.len(), "{line} has a file twice");
        (report["complete"].as_bool().unwrap(), worded, stderr)
    }

    pub fn store(&self) -> PathBuf {
        self.world.root.join("home/.local/share/xchat/undo")
    }

    /// All of the store but the records that undo makes of itself.
    pub fn changes(&self) -> Vec<PathBuf> {
        let is_an_undo = |record: &PathBuf| {
            let header = fs::read_to_string(record.join("record.json"));
            header.is_ok_and(|header| header.contains("\"is_an_undo\":true"))
        };
        self.records().into_iter().filter(|record| !is_an_undo(record)).collect()
    }

    pub fn records(&self) -> Vec<PathBuf> {
        fs::read_dir(self.store())
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().path())
            .collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Node {
    /// With the type.
    mode: u32,
    owner: (u32, u32),
    modified: (i64, i64),
    /// For a symlink, its target.
    content: Vec<u8>,
    /// The first of its hard links.
    first_name: PathBuf,
    attributes: BTreeMap<std::ffi::OsString, Vec<u8>>,
    is_sparse: bool,
}

impl Node {
    fn is_dir(&self) -> bool {
        self.mode & 0o170_000 == 0o040_000
    }

    fn holds_the_same(&self, other: &Self) -> bool {
        (self.mode >> 12, &self.content) == (other.mode >> 12, &other.content)
    }
}

pub struct Tree {
    nodes: BTreeMap<PathBuf, Node>,
    inodes: BTreeMap<PathBuf, u64>,
}

impl Tree {
    pub fn of(root: &Path) -> Self {
        let (mut nodes, mut inodes, mut names) =
            (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        for entry in walkdir::WalkDir::new(root).sort_by_file_name().into_iter().flatten() {
            let Ok(found) = entry.metadata() else { continue };
            let name = entry.path().strip_prefix(root).unwrap().to_owned();
            let content = match fs::read_link(entry.path()) {
                Ok(target) => target.into_os_string().into_vec(),
                Err(_) if found.is_file() => fs::read(entry.path()).unwrap_or_default(),
                Err(_) => Vec::new(),
            };
            let node = Node {
                mode: found.mode(),
                owner: (found.uid(), found.gid()),
                modified: (found.mtime(), found.mtime_nsec()),
                content,
                first_name: names.entry(found.ino()).or_insert(name.clone()).clone(),
                attributes: (xattr::list(entry.path()).into_iter().flatten())
                    .filter_map(|key| Some((key.clone(), xattr::get(entry.path(), key).ok()??)))
                    .collect(),
                is_sparse: found.is_file() && found.blocks() * 512 + 100_000 < found.len(),
            };
            inodes.insert(name.clone(), found.ino());
            nodes.insert(name, node);
        }
        Self { nodes, inodes }
    }

    /// The first in content, modes, owners, times, attributes, holes, symlinks, hard links and folders.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let mut names =
            self.nodes.keys().chain(other.nodes.keys()).collect::<BTreeSet<_>>().into_iter();
        let name = names.rfind(|name| self.nodes.get(*name) != other.nodes.get(*name))?;
        let [one, other] = [self, other].map(|tree| {
            let brief = |it: &Node| Node {
                content: it.content.iter().take(20).copied().collect(),
                ..it.clone()
            };
            tree.nodes.get(name).map(brief)
        });
        Some(format!("{name:?} was {one:?}\nand is {other:?}"))
    }

    #[track_caller]
    pub fn assert_same(&self, other: &Self, what: &str) {
        self.difference(other).inspect(|difference| panic!("{what}: {difference}"));
    }

    /// Such as "deleted a" and "renamed c from b", for each file and each empty folder.
    pub fn changes_to(&self, after: &Self) -> BTreeSet<String> {
        let mut gone = BTreeMap::<_, Vec<_>>::new();
        for name in self.nodes.keys().filter(|name| !after.nodes.contains_key(*name)) {
            gone.entry(self.inodes[name]).or_default().push(name);
        }
        let mut changes = Vec::new();
        for (name, node) in &after.nodes {
            // An inode is soon used again, but not with the same content and the old time.
            let is_it = |old: &&PathBuf| {
                self.nodes[*old].holds_the_same(node) && self.nodes[*old].modified == node.modified
            };
            let candidates =
                gone.get_mut(&after.inodes[name]).filter(|names| names.first().is_some_and(is_it));
            let is_new_here = self.inodes.get(name) != after.inodes.get(name);
            let source = candidates.filter(|_| is_new_here).map(|names| names.remove(0));
            let kind = match (self.nodes.get(name), source) {
                (_, Some(_)) => "renamed",
                (None, _) => "created",
                (Some(old), _) if !old.holds_the_same(node) => "modified",
                (Some(old), _) if (old.mode, old.owner) != (node.mode, node.owner) => "mode",
                _ => continue,
            };
            changes.push((kind, name, source, node.is_dir()));
        }
        changes.extend(
            gone.into_values()
                .flatten()
                .map(|name| ("deleted", name, None, self.nodes[name].is_dir())),
        );
        let named =
            changes.iter().flat_map(|(_, name, source, _)| [Some(*name), *source]).flatten();
        let parents: BTreeSet<_> = named.filter_map(|name| name.parent()).collect();
        let listed = changes.iter().filter(|(kind, name, _, is_dir)| {
            !is_dir || ["mode", "modified"].contains(kind) || !parents.contains(name.as_path())
        });
        let word = |(kind, name, source, _): &(&str, &PathBuf, Option<&PathBuf>, bool)| {
            let name = if name.as_os_str().is_empty() { Path::new(".") } else { name };
            format!(
                "{kind} {}{}",
                name.display(),
                source.map_or(String::new(), |it| format!(" from {}", it.display()))
            )
        };
        listed.map(word).collect()
    }
}
