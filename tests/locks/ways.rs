//! Which patches are live.

use serde_json::{Value, json};

use crate::repo::*;
use crate::support::{definition, plugin};

fn page() -> Value {
    config_map("shop", "page", json!({"title": "Shop"}))
}

#[track_caller]
fn assert_live(documents: &[Value]) {
    let stream = fleet(&[&[page()], documents].concat()).render("--strict");
    assert!(stream.instructions().contains("EnforcerInstructions"), "{documents:?}");
    assert_eq!(stream.find(&page()), &page());
}

#[test]
fn a_foreign_target_is_never_emitted() {
    let stream = fleet(&[locker_of(&[patch(&page(), "data: {a: b}", &[])])]).render("--strict");
    let names: Vec<_> =
        stream.0.iter().map(|object| format!("{} {}", object["kind"], object["metadata"]["name"])).collect();
    assert_eq!(names, [r#""ConfigMap" "fleetloom-enforcer-default""#, r#""Deployment" "fleetloom-enforcer-default""#]);
}

#[test]
fn a_foreign_source_or_a_lookup_makes_a_patch_live() {
    assert_live(&[locker_of(&[patch(
        &page(),
        "data: {a: b}",
        &[reference(&config_map("shop", "foreign", json!({})))],
    )])]);
    assert_live(&[locker_of(&[patch(
        &page(),
        r#"data: {a: '{{ (lookup "v1" "ConfigMap" "shop" "page").data.title }}'}"#,
        &[],
    )])]);
}

#[test]
fn targets_that_selectors_choose_or_that_lie_in_every_namespace_are_live() {
    for target in [json!({"name": null, "labelSelector": {}}), json!({"namespace": null})] {
        assert_live(&[patch_kind(with(patch(&page(), "data: {a: b}", &[]), json!({"targetObjectRef": target})))]);
    }
}

#[test]
fn a_field_that_only_a_server_sets_is_live_however_it_is_read() {
    let service = with(
        object("v1", "Service", "shop", "web"),
        json!({"metadata": {"uid": "exported"}, "spec": {"ports": [{"port": 80}]}}),
    );
    for (source, read) in [
        (field_of(&service, "$.metadata.uid"), "index . 0"),
        (field_of(&service, ".status.loadBalancer.ingress[0].ip"), "index . 0"),
        (reference(&service), "(index . 0).spec.clusterIP"),
        (reference(&service), r#"(index . 0).status.phase | default "none""#),
        (reference(&service), "(index . 0).metadata | toJson | sha256sum"),
    ] {
        assert_live(&[
            service.clone(),
            locker_of(&[patch(&page(), &format!("data: {{a: '{{{{ {read} }}}}'}}"), &[source])]),
        ]);
    }
}

#[test]
fn a_target_in_another_stream_is_foreign() {
    let lock = with(locker_of(&[patch(&page(), "data: {a: b}", &[])]), json!({"spec": {"clusterSelector": {}}}));
    let repo = fleet(&[page(), lock]);
    assert_eq!(repo.render("").0, [page()]);
    assert!(repo.render("--cluster eu").instructions().contains("name: page"));
}

#[test]
fn each_patch_takes_its_own_way_but_order_is_kept() {
    let named = |id, patch| with(patch, json!({"id": id}));
    let copy = config_map("shop", "copy", json!({}));
    let lock = locker_of(&[
        named("reads-uid", patch(&page(), "data: {uid: '{{ index . 0 }}'}", &[field_of(&page(), ".metadata.uid")])),
        named("apart", patch(&page(), "data: {other: x}", &[])),
        named("reads-the-live-field", patch(&copy, "data: {uid: '{{ (index . 0).data.uid }}'}", &[reference(&page())])),
        named("writes-the-live-field", patch(&page(), "data: {uid: hidden}", &[])),
    ]);
    let stream = fleet(&[page(), copy, lock]).render("--strict");
    assert_eq!(stream.find(&page())["data"], json!({"title": "Shop", "other": "x"}));
    let instructions = stream.instructions();
    let ids: Vec<_> = instructions.lines().filter_map(|line| line.trim().strip_prefix("id: ")).collect();
    assert_eq!(ids, ["reads-uid", "reads-the-live-field", "writes-the-live-field"]);
}

#[test]
fn a_live_patch_over_a_field_of_the_stream_is_a_warning_unless_it_is_excluded() {
    let live = patch(&page(), "data: {title: '{{ index . 0 }}'}", &[field_of(&page(), ".metadata.uid")]);
    fleet(&[page(), locker_of(std::slice::from_ref(&live))])
        .warns("render", &["patch-overwrites", ".data.title", "input.yaml:1:", "input.yaml:2:"]);
    let chosen =
        patch_kind(with(patch(&page(), "data: {title: null}", &[]), json!({"targetObjectRef": {"name": null}})));
    fleet(&[page(), chosen]).warns("render", &["patch-overwrites"]);
    let excluded =
        locker("lock", json!({"resources": [{"object": page(), "excludedPaths": [".data.title"]}], "patches": [live]}));
    assert!(fleet(&[excluded]).render("--strict").instructions().contains("title"));
}

#[test]
fn a_patch_that_chooses_generated_objects_is_checked_against_them() {
    let target = json!({"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "labelSelector": {}});
    let sweep = |template| {
        patch_kind(
            json!({"targetObjectRef": target, "patchType": "application/merge-patch+json", "patchTemplate": template}),
        )
    };
    let with_plugin = |template| {
        let repo = fleet(&[sweep(template)]);
        repo.put("web.yaml", plugin("web", "[]", "")).put("app.yaml", definition("app", "[]"));
        repo
    };
    with_plugin("spec: {interval: 1m}")
        .warns("render --target flux", &["patch-overwrites", ".spec.interval", "web.yaml:3"]);
    assert_eq!(with_plugin("spec: {timeout: 1m}").render("--target flux --strict").names("HelmRelease"), ["web"]);
}

#[test]
fn subresources_are_live_though_the_template_beside_them_folds() {
    let web = deployment("shop", "web");
    let both = with(
        patch(&web, "spec: {paused: true}", &[]),
        json!({"subresources": {"status": {"operation": "patch", "body": {"status": {}}}}}),
    );
    let stream = fleet(&[web.clone(), locker_of(&[both])]).render("--strict");
    assert_eq!(stream.find(&web)["spec"]["paused"], true);
    assert!(stream.instructions().contains("name: status") && !stream.instructions().contains("paused"));
}

#[test]
fn a_subresource_over_a_field_of_the_stream_is_a_warning_too() {
    let web = deployment("shop", "web");
    let scale = json!({"scale": {"operation": "patch", "body": {"spec": {"replicas": 3}}}});
    fleet(&[web.clone(), locker_of(&[json!({"targetObjectRef": reference(&web), "subresources": scale})])])
        .warns("render", &["patch-overwrites", ".spec.replicas"]);
    // The replicas of a locked resource are excluded.
    fleet(&[locker("lock", json!({"resources": [{"object": web, "subresources": scale}]}))]).render("--strict");
}
