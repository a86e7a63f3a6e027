//! Makes Git histories without the `git` program.

use std::path::Path;

use git2::{IndexAddOption, Oid, Repository, RepositoryInitOptions, Signature, Time};

/// 2001-09-09T01:46:40Z
const COMMITTED: i64 = 1_000_000_000;

/// Commits all that is in the folder, and makes it a repository on the branch `main` where it is none.
pub fn commit(folder: &Path) -> Oid {
    let repository = Repository::init_opts(folder, RepositoryInitOptions::new().initial_head("main")).unwrap();
    let mut index = repository.index().unwrap();
    index.add_all(["*"], IndexAddOption::FORCE, None).unwrap();
    commit_index(&repository)
}

pub fn commit_index(repository: &Repository) -> Oid {
    let mut index = repository.index().unwrap();
    index.write().unwrap();
    let tree = repository.find_tree(index.write_tree().unwrap()).unwrap();
    let author = Signature::new("test", "test@example.com", &Time::new(COMMITTED, 0)).unwrap();
    let parent = repository.head().and_then(|head| head.peel_to_commit()).ok();
    repository.commit(Some("HEAD"), &author, &author, "Change the fleet", &tree, &Vec::from_iter(&parent)).unwrap()
}
