//! The tree under Flux's own command line.

use crate::charts::registry;
use crate::fixtures::{SOURCE, WRITE, files_in, flux_repo, locker};
use crate::support::{plugin, preset};

#[test]
#[ignore = "needs flux and yq"]
fn flux_builds_every_folder_from_the_root_down_and_substitutes_nothing_of_ours() {
    let repo = flux_repo(&format!("{SOURCE}, delivery: cluster"));
    let script = "[{name: script, value: 'echo ${HOME} $$ ${a.b}'}]";
    repo.given(&[plugin("p", script, "clusterName: lab"), locker("{matchLabels: {tier: lab}}")]).run(WRITE).exits(0);
    let follow = |from: &str, to: &str| {
        let line = format!(
            r#"yq 'select(.kind == "Kustomization") | .spec.postBuild.substitute.HOME = "oops"' {from} > ../ks
            flux build kustomization "$(yq .metadata.name ../ks)" --path "$(yq .spec.path ../ks)" --kustomization-file ../ks --dry-run > {to}"#
        );
        repo.shell(&line).exits(0);
    };
    for (cluster, scripts) in [("lab", "echo ${HOME} $$ ${a.b}\n"), ("west-1", "")] {
        repo.shell(&format!("fleetloom bootstrap --cluster {cluster} > ../root")).exits(0);
        follow("../root", "../sync");
        follow("../sync", "../applied");
        assert_eq!(
            repo.shell(r#"yq 'select(.kind == "HelmRelease") | .spec.values.script' ../applied"#).exits(0).stdout,
            scripts
        );
    }
}

#[test]
#[ignore = "needs flux and docker-registry"]
fn the_tree_survives_a_registry() {
    let repo = flux_repo("");
    let (_server, address) = registry(&repo, false);
    let url = format!("oci://{address}/fleet");
    repo.config(&format!("target: flux, flux: {{path: .}}, source: {{repoURL: '{url}', revision: main}}"));
    repo.given(&[preset("p", "[]"), locker("{}")]).run(WRITE).exits(0);
    repo.shell(&format!(
        "flux push artifact {url}:main --path rendered --source https://git.example.com/fleet.git --revision main"
    ))
    .exits(0);
    repo.shell(&format!("mkdir pulled && flux pull artifact {url}:main --output pulled")).exits(0);
    let pulled = files_in(&repo.root().join("pulled"));
    assert_eq!(pulled, repo.tree());
    for follower in repo.folder("sync/hub").0 {
        let folder = follower["spec"]["path"].as_str().unwrap().strip_prefix("./").unwrap();
        assert!(pulled.contains_key(&format!("{folder}/kustomization.yaml")), "{folder}");
    }
}
