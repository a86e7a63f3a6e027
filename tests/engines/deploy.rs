//! The files in `deploy/`.

use serde_json::json;

use crate::fixtures::{files_in, flux_repo, project};
use crate::support::{Repo, preset, tool};

#[test]
#[ignore = "needs kustomize"]
fn the_component_and_the_helm_values_add_the_same_sidecar() {
    let (repo, files) = (Repo::empty(), files_in(&project("deploy/argocd")));
    files.iter().for_each(|(name, text)| _ = repo.put(&format!("fleetloom/{name}"), text));
    let pod = json!({"containers": [{"name": "argocd-repo-server"}], "volumes": [{"name": "var-files"}, {"name": "plugins"}]});
    let server = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "argocd-repo-server"}, "spec": {"template": {"spec": pod}}});
    repo.put("install.yaml", server.to_string());
    repo.put("kustomization.yaml", "{resources: [install.yaml], components: [fleetloom], images: [{name: fleetloom, newName: example.com/fleetloom}]}");

    let pod = repo.parse(&tool(&repo.root(), "kustomize", &["build"], ""))["spec"]["template"]["spec"].take();
    let mut values = repo.parse(&files["values.yaml"])["repoServer"].take();
    let sidecar = &mut values["extraContainers"][0];
    sidecar["image"] = format!("example.com/fleetloom:{}", env!("CARGO_PKG_VERSION")).into();
    assert_eq!(pod["containers"], json!([sidecar, {"name": "argocd-repo-server"}]));
    assert_eq!(pod["volumes"], json!([values["volumes"][0], {"name": "var-files"}, {"name": "plugins"}]));
}

#[test]
#[ignore = "needs actionlint"]
fn the_flux_workflow_passes_actionlint() {
    assert_eq!(tool(&project("deploy/flux"), "actionlint", &["render.yaml"], ""), "");
}

#[test]
#[ignore = "needs git"]
fn the_flux_workflow_commits_a_tree_only_when_it_changes() {
    let repo = flux_repo("");
    let workflow = repo.parse(&files_in(&project("deploy/flux"))["render.yaml"]);
    let step = |position: usize| workflow["jobs"]["render"]["steps"][position]["run"].as_str().unwrap();
    let steps = format!("fleetloom {}{}", step(1).split_once("\"$IMAGE\"").unwrap().1, step(2));
    repo.given(&[preset("p", "[]")])
        .commit()
        .shell("git init -q --bare ../origin && git remote add origin ../origin")
        .exits(0);
    repo.shell(&steps).exits(0);
    repo.shell(&steps).exits(0);
    assert_eq!(repo.shell("git -C ../origin rev-list --count main").exits(0).stdout, "2\n");
    assert_eq!(
        repo.shell("git -C ../origin ls-tree -r main rendered").exits(0).stdout.lines().count(),
        repo.tree().len()
    );
}
