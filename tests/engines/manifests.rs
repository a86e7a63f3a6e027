//! The `manifests` target.

use serde_json::{Value as Json, json};

use crate::charts::{Repository, package};
use crate::fixtures::WRITE;
use crate::support::{Repo, Stream, overrides, plugin, preset};

const FROM_A_SECRET: &str = "[{name: token, valueFrom: {secret: {name: creds, key: token}}}]";

fn served(with_crd: bool) -> Repo {
    let mut repo = Repo::new();
    package(&repo, with_crd);
    Repository::serve(repo.config("target: manifests"), false);
    let cache = repo.root().with_file_name("cache");
    repo.env("XDG_CACHE_HOME", cache.to_str().unwrap());
    repo
}

fn values(stream: &Stream, release: &str) -> Json {
    serde_json::from_str(stream.one("ConfigMap", release)["data"]["values"].as_str().unwrap()).unwrap()
}

/// Has the chart print these documents too.
fn extra(documents: &[&str]) -> String {
    format!("[{{name: extra, value: {}}}]", json!(documents.join("\n---\n")))
}

#[test]
fn it_needs_a_cluster_and_helm_but_check_needs_neither() {
    let mut repo = Repo::new();
    repo.config("target: manifests").given(&[preset("p", "[]")]).fails("render", &["needs-cluster", "--cluster"]);
    repo.fails("render --for east-1", &["needs-cluster"]);
    repo.env("PATH", "").env("XDG_CACHE_HOME", "/nowhere").fails("render --cluster east-1", &["`helm` cannot be run"]);
    repo.run("check --strict").exits(0);
    repo.env("TMPDIR", "/nowhere").fails("render --cluster east-1", &["TMPDIR"]);
}

#[test]
#[ignore = "needs helm"]
fn the_chart_gets_the_values_and_the_clusters_capabilities() {
    let mut repo = served(false);
    repo.given(&[
        plugin("p", "[{name: a.b, value: 'on'}]", "releaseNamespace: web"),
        overrides("o", "values: {probe: null}"),
    ]);
    let stream = repo.env("KUBE_VERSION", "1.31.2").env("KUBE_API_VERSIONS", "v1,example.com/v1/Moon").render("");
    let data = json!({"values": r#"{"a":{"b":"on"}}"#, "namespace": "web", "kubernetes": "v1.31.2", "moons": "true"});
    let metadata = json!({"name": "p", "namespace": "web"});
    assert_eq!(stream.0, [json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})]);
}

#[test]
#[ignore = "needs helm"]
fn crds_come_first_and_only_namespaced_objects_get_a_namespace() {
    let repo = served(true);
    let documents = extra(&[
        "{apiVersion: example.com/v1, kind: Planet, metadata: {name: x}}",
        "{apiVersion: example.com/v1, kind: Moon, metadata: {name: x, name: twice}}",
        "# nothing",
        "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Service, metadata: {name: x, namespace: own}}]}",
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: x}}",
    ]);
    let stream = repo.given(&[plugin("p", &documents, "clusterName: lab")]).render("--cluster lab");
    let placed: Json = stream.0.iter().map(|it| json!([it["kind"], it["metadata"]["namespace"]])).collect();
    let expected = json!([
        ["CustomResourceDefinition", null],
        ["ClusterRole", null],
        ["ConfigMap", "acme"],
        ["Moon", "acme"],
        ["Planet", null],
        ["Service", "own"],
    ]);
    assert_eq!(placed, expected);
}

#[test]
#[ignore = "needs helm"]
fn waiting_is_a_wave_and_retaining_turns_pruning_off() {
    let repo = served(false);
    let documents = extra(&[
        "{apiVersion: v1, kind: Service, metadata: {name: late, annotations: {argocd.argoproj.io/sync-wave: '5'}}}",
        "{apiVersion: v1, kind: Service, metadata: {name: hook, annotations: {helm.sh/hook: pre-install}}}",
    ]);
    repo.given(&[
        plugin("a", "[]", "deletionPolicy: Retain"),
        plugin("b", &documents, "waitFor: [{pluginRef: {name: a}}]"),
    ]);
    let annotations: Json = repo.render("").0.iter().map(|it| it["metadata"]["annotations"].clone()).collect();
    let expected = json!([
        {"argocd.argoproj.io/sync-options": "Prune=false,Delete=false", "kustomize.toolkit.fluxcd.io/prune": "disabled"},
        {"argocd.argoproj.io/sync-wave": "1"},
        {"helm.sh/hook": "pre-install"},
        {"argocd.argoproj.io/sync-wave": "6"},
    ]);
    assert_eq!(annotations, expected);
}

#[test]
#[ignore = "needs helm"]
fn secrets_come_from_files_the_repo_or_a_mount() {
    let mut repo = served(false);
    repo.put("s.yaml", "pin: 1234").given(&[plugin("p", FROM_A_SECRET, ""), overrides("o", "secretFiles: [s.yaml]")]);
    repo.fails("render", &["missing-secret", "input.yaml:", "FLEETLOOM_SECRETS_DIR/creds/token"]);
    repo.put("../mounted/creds/token", "a,b\n");
    repo.env("FLEETLOOM_SECRETS_DIR", "../mounted");
    let secret = |namespace, data| {
        format!("{{apiVersion: v1, kind: Secret, metadata: {{name: creds, namespace: {namespace}}}, {data}}}")
    };
    for (written, token) in [
        (secret("other", "stringData: {token: foreign}"), "a,b\n"),
        (secret("acme", "stringData: {token: 'ENC[AES256_GCM,data:x]'}, sops: {mac: x}"), "a,b\n"),
        (secret("acme", "stringData: {token: plain}"), "plain"),
        (secret("acme", "data: {token: ZW5jb2RlZA==}"), "encoded"),
    ] {
        let given = values(&repo.put("creds.yaml", written).render(""), "p");
        assert_eq!(given, json!({"token": token, "pin": 1234, "probe": {"path": "/"}}));
    }
    repo.given(&[plugin("p", &FROM_A_SECRET.replace("name: creds", "name: .."), "")])
        .fails("render", &["invalid-name"]);
}

#[test]
#[ignore = "needs helm"]
fn a_charts_error_is_shown_without_its_secrets() {
    let repo = served(false);
    repo.given(&[plugin("p", "[{name: fail, value: why}]", "")])
        .fails("render", &["chart-failed", "d2h5", "input.yaml:3"]);
    repo.put("s.yaml", "fail: hunter2").given(&[plugin("p", "[]", ""), overrides("o", "secretFiles: [s.yaml]")]);
    assert!(!repo.fails("render", &["secrets are masked"]).contains("aHVudGVyM"));
    repo.put("s.yaml", "extra: '[hunter2'");
    assert!(!repo.fails("render", &["chart-failed"]).contains("hunter2"));
    repo.given(&[plugin("p", &extra(&["{apiVersion: v1, kind: Service}"]), "")]).fails("render", &["lacks"]);
}

#[test]
#[ignore = "needs helm"]
fn in_a_tree_a_charts_objects_lie_with_their_cluster() {
    let repo = served(false);
    repo.given(&[preset("p", "[]"), plugin("own", "[]", "")]).run(WRITE).exits(0);
    assert_eq!(repo.folder("hub/shared").names("ConfigMap"), ["own"]);
    assert_eq!(repo.folder("clusters/west-1"), repo.render("--cluster west-1"));
    repo.put("s.yaml", "password: hunter2").put("layer.yaml", overrides("o", "secretFiles: [s.yaml]"));
    repo.fails(WRITE, &["secret-in-tree", "any object"]);
    repo.run(&format!("{WRITE} --write-secrets")).exits(0);
    assert_eq!(values(&repo.folder("hub/shared"), "own")["password"], "hunter2");
}
