//! `bootstrap`

use serde_json::json;

use crate::fixtures::{SOURCE, flux_repo, parameters};
use crate::support::{Repo, Stream};

fn bootstrap(repo: &Repo, flags: &str) -> Stream {
    Stream::of_list(repo.json(&format!("bootstrap {flags}")))
}

#[test]
fn argo_cd_gets_one_root_application() {
    let repo = Repo::new();
    insta::assert_snapshot!(repo.config(SOURCE).run("bootstrap --strict").exits(0).stdout);
    assert_eq!(parameters(&bootstrap(&repo, "--target argocd").0[0]), json!({"target": "argocd"}));
    repo.warns("bootstrap --cluster lab", &["wrong-delivery"]);
    repo.config(&format!("{SOURCE}, delivery: cluster"));
    assert_eq!(parameters(&bootstrap(&repo, "--cluster lab --strict").0[0]), json!({"cluster": "lab"}));
}

#[test]
fn flux_gets_a_source_and_a_kustomization() {
    let repo = flux_repo(SOURCE);
    insta::assert_snapshot!(repo.run("bootstrap --strict").exits(0).stdout);
    repo.fails("bootstrap --cluster lab", &["wrong-delivery"]);
    repo.config("target: flux, delivery: cluster, flux: {path: ../out}, source: {repoURL: 'https://example.com/r', path: ./a/b/}");
    assert_eq!(bootstrap(&repo, "--cluster lab").0[1]["spec"]["path"], "./a/out/sync/clusters/lab");
}

#[test]
fn flux_is_told_the_kind_of_source_and_revision() {
    let commit = "0123456789abcdef0123456789abcdef01234567";
    let (git, oci) = ("https://example.com/r.git", "oci://example.com/fleet");
    for (url, revision, kind, fetched, reference) in [
        (git, "release/1.2", "GitRepository", git, json!({"branch": "release/1.2"})),
        (git, "HEAD", "GitRepository", git, json!({"branch": "main"})),
        (git, "v1.2.3", "GitRepository", git, json!({"tag": "v1.2.3"})),
        (git, "refs/tags/stable", "GitRepository", git, json!({"name": "refs/tags/stable"})),
        (git, commit, "GitRepository", git, json!({"commit": commit})),
        (
            "git@example.com:acme/r.git",
            "main",
            "GitRepository",
            "ssh://git@example.com/acme/r.git",
            json!({"branch": "main"}),
        ),
        (oci, "main", "OCIRepository", oci, json!({"tag": "main"})),
        (oci, "sha256:abc", "OCIRepository", oci, json!({"digest": "sha256:abc"})),
    ] {
        let Stream(objects) =
            bootstrap(&flux_repo(&format!("source: {{repoURL: '{url}', revision: '{revision}'}}")), "");
        assert_eq!([&objects[0]["kind"], &objects[1]["spec"]["sourceRef"]["kind"]], [kind, kind]);
        assert_eq!(objects[0]["spec"], json!({"interval": "1m", "url": fetched, "ref": reference}));
    }
}

#[test]
fn repositories_give_the_sources_login() {
    let repo =
        flux_repo(&format!("{SOURCE}, repositories: [{{url: 'https://git.example.com', secretRef: {{name: git}}}}]"));
    assert_eq!(bootstrap(&repo, "").0[0]["spec"]["secretRef"], json!({"name": "git"}));
}

#[test]
fn what_an_engine_could_not_follow_is_refused() {
    Repo::new().fails("bootstrap", &["no-source", "repoURL"]);
    flux_repo("source: {repoURL: 'file:///fleet'}").fails("bootstrap", &["Flux cannot fetch"]);
    flux_repo(&format!("{SOURCE}, flux: {{path: ../out}}")).fails("bootstrap", &["outside-repo"]);
    flux_repo(SOURCE).fails("bootstrap --cluster lap", &["did you mean `lab`?"]);

    let repo = Repo::new();
    repo.config(SOURCE);
    std::fs::rename(repo.root().join("fleetloom.yaml"), repo.root().join("fleet.yaml")).unwrap();
    repo.warns("bootstrap", &["not-discovered"]);
}
