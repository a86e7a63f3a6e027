//! Where clusters come from.

use serde_json::json;

use crate::support::*;

fn greenhouse_cluster(name: &str, more_metadata: &str) -> String {
    format!(
        "apiVersion: greenhouse.sap/v1alpha1\nkind: Cluster\nmetadata: {{name: {name}, labels: {{tier: prod}}, {more_metadata}}}\nspec: {{accessMode: direct}}\n"
    )
}

/// The data says `from-argo` and `https://argo.example.com`.
const ARGO_SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n  labels: {argocd.argoproj.io/secret-type: cluster, tier: prod}
data: {name: ZnJvbS1hcmdv, server: aHR0cHM6Ly9hcmdvLmV4YW1wbGUuY29t}\n";

#[test]
fn all_three_kinds_count() {
    let repo = Repo::new();
    repo.clusters("[{name: listed, labels: {tier: prod}}]").given(&[
        preset("web", "[]"),
        greenhouse_cluster("from-greenhouse", ""),
        ARGO_SECRET.into(),
    ]);
    let stream = repo.render("--strict");
    assert_eq!(stream.names("Plugin"), ["web-from-argo", "web-from-greenhouse", "web-listed"]);
    assert_eq!((stream.names("Cluster"), stream.names("Secret")), (vec!["from-greenhouse"], vec!["s"]));

    let stream = repo.render("--target argocd");
    assert_eq!(
        stream.one("Application", "web-from-argo")["spec"]["destination"],
        json!({"server": "https://argo.example.com", "namespace": "acme"})
    );
    assert_eq!((stream.names("Cluster").len(), stream.names("Secret").len()), (0, 1));
}

#[test]
fn an_argo_cluster_without_a_name_has_its_secrets() {
    let repo = Repo::new();
    repo.remove("clusters.yaml").given(&[preset("web", "[]"), ARGO_SECRET.replace("name: ZnJvbS1hcmdv, ", "")]);
    assert_eq!(repo.render("").names("Plugin"), ["web-s"]);
    repo.given(&[ARGO_SECRET.replace("ZnJvbS1hcmdv", "'ENC[AES256_GCM]'")]).fails("render", &["no readable `name`"]);
}

#[test]
fn a_greenhouse_cluster_serves_its_own_namespace_only() {
    let repo = Repo::new();
    repo.remove("clusters.yaml").given(&[
        preset("web", "[]"),
        greenhouse_cluster("ours", "namespace: acme"),
        greenhouse_cluster("theirs", "namespace: other"),
    ]);
    assert_eq!(repo.render("").names("Plugin"), ["web-ours"]);
}

#[test]
fn a_cluster_declared_twice_names_both_places() {
    let repo = Repo::new();
    repo.given(&[greenhouse_cluster("lab", "")])
        .fails("render", &["the cluster `lab` is declared twice", "clusters.yaml:5", "input.yaml:3"]);
}

#[test]
fn a_file_replaces_the_inventory() {
    let repo = Repo::new();
    repo.given(&[preset("web", "[]")]).put("../other.yaml", greenhouse_cluster("other", "")).put("../none.yaml", "");
    assert_eq!(repo.render("--inventory ../other.yaml").names("Plugin"), ["web-other"]);
    repo.fails("render --inventory ../none.yaml", &["`../none.yaml` declares no clusters"]);
    repo.fails("render --inventory ../missing.yaml", &["`../missing.yaml` cannot be read"]);
}

#[test]
fn observed_clusters_count_only_without_an_inventory() {
    let repo = Repo::new();
    repo.given(&[preset("web", "[]")]).put("observed/clusters.yaml", greenhouse_cluster("seen", "namespace: acme"));
    assert_eq!(repo.render("").names("Plugin").len(), 3);
    let stream = repo.remove("clusters.yaml").render("");
    assert_eq!((stream.names("Plugin"), stream.names("Cluster").len()), (vec!["web-seen"], 0));
}

#[test]
fn an_emptied_inventory_file_does_not_empty_the_fleet() {
    let repo = Repo::new();
    repo.given(&[preset("web", "[]"), plugin("central", "[]", "")])
        .put("clusters.yaml", "")
        .fails("render", &["no-inventory"]);
    assert_eq!(repo.clusters("[]").render("").names("Plugin"), ["central"]);
}

#[test]
fn bare_label_values_are_the_text_that_was_typed() {
    let repo = Repo::new();
    repo.clusters("[{name: a, labels: {k8s: 1.10, gpu: yes}}, {name: b, labels: {k8s: 1.1, gpu: yes}}, {name: c, labels: {k8s: 1.10, gpu: true}}]");
    let space = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, labels: {version: 1.20, managed: true}}\n";
    let stream =
        repo.given(&[preset_with("web", "{matchLabels: {k8s: 1.10, gpu: 'yes'}}", "[]", ""), space.into()]).render("");
    assert_eq!(stream.names("Plugin"), ["web-a"]);
    assert_eq!(stream.one("Namespace", "shop")["metadata"]["labels"], json!({"version": "1.20", "managed": "true"}));
}
