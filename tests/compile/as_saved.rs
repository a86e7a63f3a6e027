//! Files as people and their editors save them.

use serde_json::json;

use crate::support::*;

const CLEAN: &str = "apiVersion: greenhouse.sap/v1alpha1
kind: Plugin
metadata:
  name: web
spec:
  pluginDefinitionRef:
    name: app
  optionValues:
    - name: text
      value: |
        naïve 🙂
        second line
    - name: port
      value: 80
";

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes_of).collect()
}

#[test]
fn every_spelling_gives_the_same_stream() {
    let repo = Repo::new();
    let expected = repo.put("input.yaml", CLEAN).run("render --strict").exits(0).stdout;
    assert!(expected.contains("naïve 🙂\n"));
    let as_json = repo.json("compose input.yaml");
    let spellings: [(&str, Vec<u8>); 13] = [
        ("BOM", format!("\u{feff}{CLEAN}").into()),
        ("BOM after cat", format!("# first file\n---\n\u{feff}{CLEAN}").into()),
        ("CRLF", CLEAN.replace('\n', "\r\n").into()),
        ("CR", CLEAN.replace('\n', "\r").into()),
        ("UTF-16 LE", utf16(&CLEAN.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16 BE", utf16(CLEAN, u16::to_be_bytes)),
        ("no last newline", CLEAN.trim_end().into()),
        ("empty documents", format!("---\n# title\n---\n{CLEAN}---\n\n...\n").into()),
        ("directive", format!("%YAML 1.1\n--- # start\n{CLEAN}").into()),
        ("tab after colon", CLEAN.replace("value: 80", "value:\t80\t# http").into()),
        ("JSON with tabs", serde_json::to_string_pretty(&as_json).unwrap().replace("  ", "\t").into()),
        ("JSON with escapes", as_json.to_string().replace('🙂', r"\ud83d\ude42").replace('/', r"\/").into()),
        (
            "List",
            json!({"apiVersion": "v1", "kind": "List", "metadata": {"resourceVersion": ""}, "items": [as_json]})
                .to_string()
                .into(),
        ),
    ];
    for (name, bytes) in spellings {
        let run = repo.put("input.yaml", bytes).run("render --strict");
        assert_eq!((run.stderr.as_str(), &run.stdout), ("", &expected), "{name}");
    }
}

#[test]
fn a_slip_is_named_with_its_line() {
    let cases: [(&[u8], &str); 11] = [
        (b"a:\n\tb: 1\n", "tabs"),
        (b"a: 1\n<<<<<<< HEAD\nb: 2\n=======\nb: 3\n>>>>>>> main\n", "merge conflict"),
        (b"# title\n```yaml\na: 1\n```\n", "Markdown fence"),
        (b"a: 1\nb: *elsewhere\n", "anchor"),
        (b"a: 1\nb: &x [*x]\n", "inside its own anchor"),
        (b"a: 1\nb: caf\xe9\n", "neither UTF-8 nor UTF-16"),
        (b"a: 1\nb: {{ .Values.b }}\n", "if this is a template"),
        (b"a: 1\nb: .inf\n", "no infinity"),
        ("a:\n\u{a0}\u{a0}b: 1\n".as_bytes(), "no-break"),
        ("a:\n  b:\u{a0}1\n".as_bytes(), "no-break"),
        ("a: 1\nb:\u{a0}1\nc: 2\n".as_bytes(), "no-break"),
    ];
    for (bytes, words) in cases {
        Repo::empty().put("v.yaml", bytes).fails("compose v.yaml", &["v.yaml:2:", words]);
    }
    Repo::empty()
        .put("v.yaml", &utf16("a: 1\n", u16::to_le_bytes)[2..])
        .fails("compose v.yaml", &["UTF-16 with a BOM"]);
}

#[test]
fn a_no_break_space_in_prose_is_text() {
    let values = Repo::empty().put("v.yaml", "a: Prix\u{a0}:\u{a0}10\u{a0}€\nb: \"\u{a0}\"\n").json("compose v.yaml");
    assert_eq!(values, json!({"a": "Prix\u{a0}:\u{a0}10\u{a0}€", "b": "\u{a0}"}));
}

#[test]
fn bare_scalars_mean_what_they_mean_to_helm() {
    let repo = Repo::empty();
    repo.put("v.yaml", "a: [on, Off, y, yEs, ~, 0755, 0o17, 089, 1_000, 0x1F, -0b11, 1e3, .5, +1, 12:30, 2024-01-01, 123e4567, 1.2.3, !!str 1, !Ref x]\n0x10: k\nno: k");
    let list = json!([
        true,
        false,
        true,
        "yEs",
        null,
        493,
        15,
        89,
        1000,
        31,
        -3,
        1000.0,
        0.5,
        1,
        "12:30",
        "2024-01-01",
        "123e4567",
        "1.2.3",
        "1",
        "x"
    ]);
    assert_eq!(repo.json("compose v.yaml"), json!({"a": list, "16": "k", "false": "k"}));
}

#[test]
fn integers_keep_every_digit() {
    let repo = Repo::empty();
    let numbers = ["9007199254740993", "18446744073709551615", "-123456789012345678901234567890"];
    repo.put("v.yaml", format!("a: [{}]", numbers.join(", ")));
    for format in ["yaml", "json"] {
        let printed = repo.run(&format!("compose v.yaml -o {format}")).exits(0).stdout;
        assert!(numbers.iter().all(|number| printed.contains(&format!(" {number}"))), "{printed}");
    }
}
