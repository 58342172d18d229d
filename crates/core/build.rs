//! Compiles each file of `senders/` in, without its white space and what only the manual uses.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

use serde_json::Value;

const FOLDER: &str = "../../senders";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut senders = BTreeMap::new();
    for entry in fs::read_dir(FOLDER)? {
        let path = entry?.path();
        let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".json"))
        else {
            continue;
        };
        let mut sender: BTreeMap<String, Value> = serde_json::from_slice(&fs::read(&path)?)
            .map_err(|error| format!("senders/{name}.json: {error}"))?;
        sender.remove("about");
        senders.insert(name.to_owned(), serde_json::to_string(&sender)?);
    }
    let table = format!("&{:?}", senders.into_iter().collect::<Vec<_>>());
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("senders.rs"), table)?)
}
