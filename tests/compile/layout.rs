//! Imports point one way.

use regex::Regex;

use crate::docs::files;

#[test]
fn a_module_imports_only_from_those_above_it_in_the_docs() {
    let (_, page) = files("docs/architecture.md", "md").remove(0);
    let order: Vec<&str> = Regex::new(r"(?m)^\| `(\w+)` \|")
        .unwrap()
        .captures_iter(&page)
        .map(|row| row.get(1).unwrap().as_str())
        .collect();
    let rank = |module: &str| {
        order.iter().position(|it| *it == module).unwrap_or_else(|| panic!("the table lacks `{module}`"))
    };
    let imports = Regex::new(r"\bcrate::(?:\{([^}]*)\}|(\w+))").unwrap();
    for module in &order {
        for (path, source) in files(&format!("src/{module}"), "rs") {
            for import in
                imports.captures_iter(&source).flat_map(|it| it.get(1).or(it.get(2)).unwrap().as_str().split(','))
            {
                assert!(rank(import.trim()) <= rank(module), "{} imports {import}", path.display());
            }
        }
    }
}
