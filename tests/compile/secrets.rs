//! Secret values go into Secrets, and nowhere else.

use serde_json::json;

use crate::support::*;
use crate::{held, list, option_named, options_of, reference};

const SECRET: &str = "hunter2";

fn repo_with(more: &[String]) -> Repo {
    let repo = Repo::new();
    repo.put("secrets/web.yaml", format!("db: {{password: {SECRET}}}\n")).put("more.yaml", more.join("---\n"));
    repo.given(&[
        preset("web", "[{name: db, value: {user: shop, password: changeme}}]"),
        overrides("o", "presets: [web], secretFiles: [secrets/web.yaml]"),
    ]);
    repo
}

#[test]
fn flux_gets_them_in_a_secret() {
    let repo = repo_with(&[]);
    let stream = repo.render("--target flux --for east-1");
    let spec = &stream.one("HelmRelease", "web-east-1")["spec"];
    assert_eq!(spec["values"], json!({"db": {"user": "shop"}}));
    assert_eq!(
        spec["valuesFrom"],
        json!([{"kind": "Secret", "name": "web-east-1-secret-values", "valuesKey": "values.yaml"}])
    );
    assert_eq!(
        held(&repo, stream.one("Secret", "web-east-1-secret-values"), "values.yaml"),
        json!({"db": {"password": SECRET}})
    );
}

#[test]
fn greenhouse_gets_them_in_a_secret() {
    let stream = repo_with(&[]).render("--for east-1");
    let from = json!({"secret": {"name": "web-east-1-secret-values", "key": "db.password"}});
    assert_eq!(
        options_of(stream.one("Plugin", "web-east-1")).to_string(),
        json!({"db": {"user": "shop"}, "db.password": from}).to_string()
    );
    assert_eq!(stream.one("Secret", "web-east-1-secret-values")["stringData"], json!({"db.password": SECRET}));
}

#[test]
fn a_leaf_is_what_its_last_layer_says() {
    let repo = repo_with(&[overrides("z", "values: {db: {password: plain-again}}")]);
    let stream = repo.render("--target flux --for east-1");
    assert_eq!(
        (stream.names("Secret").len(), &stream.one("HelmRelease", "web-east-1")["spec"]["values"]["db"]["password"]),
        (0, &json!("plain-again"))
    );
}

#[test]
fn they_are_masked_unless_asked_for() {
    let repo = repo_with(&[]);
    for command in
        ["values web-east-1", "values web-east-1 -o json", "explain web-east-1", "explain web-east-1 -o json"]
    {
        let masked = repo.run(command).exits(0).stdout;
        assert!(masked.contains("(secret)") && !masked.contains(SECRET), "{masked}");
        assert!(repo.run(&format!("{command} --show-secrets")).exits(0).stdout.contains(SECRET));
    }
}

#[test]
fn no_reference_reads_one() {
    let thief = |cel: &str| plugin("thief", &list(&[reference("got", "kind: Plugin, name: web-east-1", cel)]), "");
    for cel in [
        "values.db.password",
        "values",
        "values.db.?password.orValue('')",
        "values.db.password == 'x' || true",
        &option_named("db.password"),
    ] {
        assert!(!repo_with(&[thief(cel)]).fails("render --target flux", &["thief", "secret"]).contains(SECRET));
    }
    assert_eq!(
        repo_with(&[thief("spec.optionValues")]).values("thief")["got"],
        json!([{"name": "db", "value": {"user": "shop"}}, {"name": "db.password"}])
    );
}

#[test]
fn no_excerpt_shows_one() {
    let secret = format!("{{apiVersion: v1, kind: Secret, metadata: {{name: s}}, stringData: {{a: {SECRET}}}}}\n");
    for (file, text, words) in [
        ("secrets/web.yaml", format!("db:\n  password: {SECRET}: x\n"), "secrets/web.yaml:2"),
        ("secrets/web.yaml", format!("a: {SECRET}\na: {SECRET}\n"), "secrets/web.yaml:2"),
        ("secrets/web.yaml", SECRET.into(), "must hold a map"),
        ("more.yaml", format!("apiVersion: v1\nkind: Secret\nstringData:\n  a: {SECRET}: x\n"), "more.yaml:4"),
        ("more.yaml", [&*secret, &*secret].join("---\n"), "declared twice"),
        (
            "more.yaml",
            plugin("p", &list(&[0, 1].map(|_| format!("{{name: token, value: {SECRET}}}"))), ""),
            "set twice",
        ),
        ("more.yaml", plugin("p", &format!("[{{name: token, vaule: {SECRET}}}]"), ""), "did you mean `value`?"),
        ("more.yaml", secret.replace("apiVersion: v1, ", ""), "no `apiVersion`"),
        (
            "more.yaml",
            plugin("p", &format!("[{{name: token, value: {SECRET}}}, {{name: a, value: null}}]"), ""),
            "is a secret",
        ),
        (
            "more.yaml",
            plugin("p", "[]", "") + "---\n" + &overrides("p", &format!("presets: [p], values: {{token: {SECRET}}}")),
            "is a secret",
        ),
    ] {
        let repo = repo_with(&[]);
        let stderr = repo
            .put("app.yaml", definition("app", "[{name: token, type: secret}]"))
            .put(file, &text)
            .fails("render", &[words]);
        assert!(!stderr.contains(SECRET), "{stderr}");
    }
}
