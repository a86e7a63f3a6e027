use serde_json::{Value as Json, json};

use super::{Fault, Output, Template, TemplateError, UNKNOWN};
use crate::lock::reader::NoObjects;
use crate::lock::yaml;

fn render(template: &str, data: &Json) -> Result<Output, TemplateError> {
    Template::parse(template)?.render(data, &NoObjects)
}

/// The cases of one section that `passes` refuses, with what came of them.
fn failing(section: &str, passes: fn(&Result<String, String>, &str) -> bool) -> Vec<String> {
    let table = yaml::read(include_str!("cases.yaml")).unwrap();
    let check = |(template, expected): (&String, &Json)| {
        let result = render(template, &table["data"]).map(|output| output.text).map_err(|error| error.to_string());
        (!passes(&result, expected.as_str().unwrap())).then(|| format!("{template} gives {result:.200?}"))
    };
    table[section].as_object().unwrap().iter().filter_map(check).collect()
}

#[test]
fn templates_write_what_go_and_sprig_write() {
    assert_eq!(failing("writes", |result, text| result.as_deref() == Ok(text)), [""; 0]);
}

#[test]
fn mistakes_and_runaways_are_named() {
    assert_eq!(failing("fails", |result, words| result.as_ref().is_err_and(|error| error.contains(words))), [""; 0]);
}

#[test]
fn errors_know_their_line() {
    for template in ["a\nb\n{{ .typo }}\n", "a\nb\n{{ .a ", "a\n{{ if true }}\n{{ nothing }}{{ end }}"] {
        assert_eq!(render(template, &json!({})).unwrap_err().line, 3, "{template}");
    }
}

#[test]
fn an_unknown_value_spoils_only_what_reads_it() {
    let data = json!({"metadata": {"name": "web", "uid": UNKNOWN}, "status": UNKNOWN});
    for template in [
        "{{ .metadata.uid | upper }}",
        "{{ .status.phase | default 1 }}",
        "{{ if .status.ready }}{{ end }}",
        "{{ if and .status.ready false }}{{ end }}",
        "{{ range .status.conditions }}{{ end }}",
        "{{ toYaml .metadata }}",
        "{{ keys .metadata }}",
        "{{ hasKey . \"status\" }}",
        "{{ dig \"status\" \"a\" 1 . }}",
        "{{ lookup \"v1\" \"Namespace\" \"\" \"a\" }}",
    ] {
        assert!(render(template, &data).unwrap().is_guess, "{template}");
    }
    for template in [
        "{{ .metadata.name }}",
        "{{ $unused := .status }}{{ with .metadata }}{{ index . \"name\" }}{{ end }}",
        "{{ get .metadata \"name\" }}",
    ] {
        let output = render(template, &data).unwrap();
        assert_eq!((output.text.as_str(), output.is_guess), ("web", false), "{template}");
    }
}

#[test]
fn what_comes_from_the_data_is_set_apart_in_errors() {
    for template in ["{{ fail .token }}", "{{ index . .token }}"] {
        let error = render(template, &json!({"token": "hunter2"})).unwrap_err();
        assert!(matches!(&error.fault, Fault::Computed { detail, .. } if detail == "hunter2"), "{template}");
        assert!(!error.to_string().contains("hunter2"));
    }
}
