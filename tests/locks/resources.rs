//! Locked resources: what is emitted, where, and which fields are free to drift.

use serde_json::{Value, json};

use crate::repo::*;

fn excluded(object: &Value, paths: Value) -> Value {
    let resource = with(json!({"object": object}), paths);
    excluded_paths(fleet(&[locker("lock", json!({"resources": [resource]}))]).render("--strict").find(object))
}

#[test]
fn a_resource_is_emitted_as_written() {
    let written = config_map("shop", "page", json!({"z": "{{ .not.a.template }}", "a": "on"}));
    let stream = fleet(&[locker("lock", json!({"resources": [{"object": written}]}))]).render("--strict");
    let annotations = json!({"fleetloom.dev/excluded-paths": r#"[["spec","replicas"],["status"]]"#});
    assert_eq!(
        json!(stream.0).to_string(),
        json!([with(written, json!({"metadata": {"annotations": annotations}}))]).to_string()
    );
}

#[test]
fn only_a_namespaced_kind_gets_the_namespace_of_its_locker() {
    let names = json!({"kind": "Planet", "plural": "planets"});
    let crd = with(
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "planets.example.com"),
        json!({"spec": {"group": "example.com", "scope": "Cluster", "names": names}}),
    );
    let kinds = [
        ("v1", "ConfigMap"),
        ("example.com/v1", "Moon"),
        ("v1", "Namespace"),
        ("cert-manager.io/v1", "ClusterIssuer"),
        ("example.com/v1", "Planet"),
    ];
    let objects = kinds.map(|(api_version, kind)| object(api_version, kind, "", "it"));
    let stream =
        fleet(&[crd, locker("lock", json!({"resources": objects.each_ref().map(|object| json!({"object": object}))}))])
            .render("--strict");
    assert_eq!(
        objects.map(|object| stream.find(&object)["metadata"]["namespace"].as_str()),
        [Some("ops"), Some("ops"), None, None, None]
    );
}

#[test]
fn replicas_status_labels_and_annotations_are_excluded_by_default() {
    let web = with(
        deployment("shop", "web"),
        json!({"metadata": {"labels": {"tier": "front"}, "annotations": {"example.com/note": "x"}}}),
    );
    let defaults = json!([
        ["metadata", "annotations", "example.com/note"],
        ["metadata", "labels", "tier"],
        ["spec", "replicas"],
        ["status"]
    ]);
    for paths in [json!([]), json!([".metadata", ".status", ".spec.replicas"]), json!([".metadata.annotations"])] {
        assert_eq!(excluded(&web, json!({"excludedPaths": paths})), defaults, "{paths}");
    }
}

#[test]
fn excluded_paths_are_dotted_or_jsonpath_and_wildcards_are_expanded() {
    let containers = json!([{"name": "a", "image": "a"}, {"name": "b", "image": "b"}]);
    let pod = with(object("v1", "Pod", "shop", "it"), json!({"spec": {"containers": containers}}));
    for (path, expected) in [
        (".spec.containers.1.image", json!([["spec", "containers", 1, "image"]])),
        ("$.spec.containers[*].image", json!([["spec", "containers", 0, "image"], ["spec", "containers", 1, "image"]])),
        ("{.spec.containers[?(@.name=='a')]}", json!([["spec", "containers", 0]])),
        (".spec['not.set']", json!([["spec", "not.set"]])),
    ] {
        let listed = excluded(&pod, json!({"excludedPaths": [path]}));
        assert_eq!(
            listed.as_array().unwrap().split_last_chunk::<2>().unwrap().0,
            expected.as_array().unwrap(),
            "{path}"
        );
    }
}

#[test]
fn locked_paths_take_fields_back_out() {
    let page = with(
        config_map("shop", "page", json!({"a": "1", "b": "2"})),
        json!({"metadata": {"labels": {"free": "1", "fixed": "1"}}}),
    );
    let paths = json!({"excludedPaths": [".data"], "lockedPaths": [".data.a", ".metadata.labels.fixed"]});
    assert_eq!(
        excluded(&page, paths),
        json!([["data", "b"], ["metadata", "labels", "free"], ["spec", "replicas"], ["status"]])
    );
    assert_eq!(excluded(&deployment("shop", "web"), json!({"lockedPaths": [".spec.replicas"]})), json!([["status"]]));
}

#[test]
fn a_folded_patch_locks_what_it_writes_even_to_the_same_value() {
    let web = deployment("shop", "web");
    for patch in [
        patch(&web, "spec: {replicas: 3}", &[]),
        patch(&web, "spec: {replicas: 1}", &[]),
        typed(JSON_PATCH, &web, "[{op: replace, path: /spec/replicas, value: 1}]"),
    ] {
        let stream =
            fleet(&[locker("owner", json!({"resources": [{"object": web}]})), locker_of(&[patch])]).render("--strict");
        assert_eq!(excluded_paths(stream.find(&web)), json!([["status"]]));
    }
}

#[test]
fn a_locked_path_that_finds_nothing_is_a_warning() {
    let resource = json!({"object": deployment("shop", "web"), "lockedPaths": [".spec.replica"]});
    fleet(&[locker("lock", json!({"resources": [resource]}))])
        .warns("render", &["`.spec.replica` has no effect", "input.yaml:1:"]);
}

#[test]
fn what_a_locker_emits_inherits_its_argocd_annotations() {
    let annotations =
        json!({"argocd.argoproj.io/sync-wave": "5", "argocd.argoproj.io/tracking-id": "x", "example.com/note": "x"});
    let own = with(
        config_map("shop", "own", json!({})),
        json!({"metadata": {"annotations": {"argocd.argoproj.io/sync-wave": "9"}}}),
    );
    let (plain, foreign) = (config_map("shop", "plain", json!({})), config_map("shop", "foreign", json!({})));
    let spec = json!({"resources": [{"object": own}, {"object": plain}], "patches": [patch(&foreign, "{}", &[])]});
    let stream =
        fleet(&[with(locker("lock", spec), json!({"metadata": {"annotations": annotations}}))]).render("--strict");
    let waves: Vec<_> =
        stream.0.iter().map(|object| &object["metadata"]["annotations"]["argocd.argoproj.io/sync-wave"]).collect();
    assert_eq!(waves, ["5", "9", "5", "5"]);
    assert!(!json!(stream.0).to_string().contains("tracking-id") && !json!(stream.0).to_string().contains("note"));
    assert_eq!(excluded_paths(stream.find(&plain)), json!([["spec", "replicas"], ["status"]]));
}

#[test]
fn a_selector_sends_a_lock_to_clusters_and_none_to_the_hub() {
    let lock = |name, selector| {
        locker(
            name,
            json!({"clusterSelector": selector, "resources": [{"object": config_map("shop", name, json!({}))}]}),
        )
    };
    let repo = fleet(&[
        lock("hub", Value::Null),
        lock("all", json!({})),
        lock("eu", json!({"matchLabels": {"region": "eu"}})),
    ]);

    assert_eq!(repo.render("").names("ConfigMap"), ["hub"]);
    assert_eq!(repo.render("--cluster eu").names("ConfigMap"), ["all", "eu"]);
    assert_eq!(repo.render("--cluster us --only objects").names("ConfigMap"), ["all"]);
}

#[test]
fn an_object_has_one_owner() {
    let page = config_map("shop", "page", json!({}));
    let owner = |name| locker(name, json!({"resources": [{"object": page}]}));
    fleet(&[owner("first"), owner("second")]).fails("render", &["page", "input.yaml:1:", "input.yaml:2:"]);
    fleet(&[owner("first"), page.clone()]).fails("render", &["page", "input.yaml:1:", "input.yaml:2:"]);
}
