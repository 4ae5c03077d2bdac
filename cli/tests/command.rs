//! The command, as a user calls it.

use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::Command;

const SQUARES: &str = r#"#include "lib/square.cuh"
__global__ void squares(int* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = square(i);
    if (i == 3) printf("%d squared is %d\n", i, out[i]);
}
__global__ void overrun(int* out) { out[threadIdx.x] = 1; }
int main() {
    int* out;
    cudaMalloc(&out, 100 * sizeof(int));
    squares<<<4, 32>>>(out, 100);
    overrun<<<1, 128>>>(out);
}
"#;

struct Folder(PathBuf);

struct Done {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn new(test: &str) -> Self {
        let folder = Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join(test));
        std::fs::remove_dir_all(&folder.0).ok();
        std::fs::create_dir_all(folder.0.join("lib")).unwrap();
        folder.write("squares.cu", SQUARES);
        folder.write(
            "lib/square.cuh",
            "#include \"type.h\"\n__device__ whole square(whole x) { return x * x; }",
        );
        folder.write("lib/type.h", "typedef int whole;");
        folder
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.join(name), text).unwrap();
    }

    fn call(&self, words: &str) -> Done {
        let output = Command::new(env!("CARGO_BIN_EXE_warpscope"))
            .current_dir(&self.0)
            .args(words.split(' '))
            .output()
            .unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Done { status: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    fn json(&self, words: &str, status: i32) -> Value {
        let done = self.call(&format!("{words} --json"));
        assert_eq!(done.status, status, "{}", done.err);
        serde_json::from_str(&done.out).unwrap()
    }

    #[track_caller]
    fn fails(&self, words: &str, status: i32, cause: &str) {
        let done = self.call(words);
        assert!(done.status == status && done.err.contains(cause), "{}: {}", done.status, done.err);
    }
}

#[test]
fn occupancy_gives_blocks_limits_and_reasons() {
    let folder = Folder::new("occupancy");
    let text = folder.call("occupancy --device H100 --threads 256 --registers 40 --shared 16384").out;
    assert!(text.contains("75% occupancy") && text.contains("limited by registers"), "{text}");
    let opted_in = folder.json("occupancy --device 9.0 --threads 256 --registers 32 --shared 49153", 0);
    assert!(opted_in["blocks_per_sm"] == 4 && opted_in["note"].as_str().unwrap().contains("opts in"));
    let refused = folder.json("occupancy --threads 1024 --registers 65", 1);
    assert!(refused["blocks_per_sm"] == 0 && refused["reason"].as_str().unwrap().contains("registers"));
}

#[test]
fn run_finds_the_launch_and_shows_results() {
    let folder = Folder::new("run");
    let report = folder.json("run squares.cu --print out:97..", 0);
    assert_eq!((&report["grid"], &report["block"]), (&json!([4, 1, 1]), &json!([32, 1, 1])));
    assert_eq!(report["buffers"]["out"], json!([9409, 9604, 9801]));
    assert_eq!(report["printed"], "3 squared is 9\n");
    assert!(report["cycles"].as_u64() > report["launch_cycles"].as_u64());
    assert!(report["checksums"][0].is_f64() && report["checksums"][1].is_null());
    let text = folder.call("run squares.cu --listing --device teaching").out;
    for part in ["3 squared is 9", "line 10", "EXIT", "made-up GPU", "--kernel: overrun"] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
}

#[test]
fn an_estimate_claims_no_outputs() {
    let report = Folder::new("estimate").json("run squares.cu --estimate", 0);
    assert!(
        report["cycles"].is_u64() && report.get("checksums").is_none() && report.get("printed").is_none()
    );
}

#[test]
fn a_saved_launch_runs_the_same_and_can_be_changed() {
    let folder = Folder::new("save");
    let first = folder.json("run squares.cu --block 64 --grid 2 --save-launch lib/launch.json", 0);
    let again = folder.json("run --launch lib/launch.json", 0);
    assert_eq!((&first["cycles"], &first["checksums"]), (&again["cycles"], &again["checksums"]));
    let changed =
        folder.json("run --launch lib/launch.json --arg n=4 --arg out.fill=constant:7 --print out:3..5", 0);
    assert_eq!(changed["buffers"]["out"], json!([9, 7]));
    folder.fails("run squares.cu --save-launch squares.cu", 2, "not a launch file");
}

#[test]
fn the_way_a_source_was_saved_changes_nothing() {
    let folder = Folder::new("saved");
    folder.write(
        "pasted.cu",
        &format!("\u{feff}{}// größer", SQUARES.replace('\n', "\r\n").replace("  ", "\u{a0} ")),
    );
    assert_eq!(folder.json("run pasted.cu", 0), folder.json("run squares.cu", 0));
}

#[test]
fn check_looks_at_every_launch_unless_told_which() {
    let folder = Folder::new("check");
    let findings = &folder.json("check squares.cu", 1)["findings"];
    assert!(
        findings[0]["kind"] == "out_of_bounds" && findings[0]["line"] == 7 && findings[1].is_null(),
        "{findings}"
    );
    folder.fails("check squares.cu", 1, "squares.cu:7");
    // Here whole warps are out of bounds.
    assert_eq!(folder.json("check squares.cu --kernel overrun --block 256", 1)["findings"][0]["line"], 7);
    assert_eq!(folder.json("check squares.cu --kernel squares", 0)["findings"], json!([]));
}

#[test]
fn a_fault_of_the_kernel_or_launch_is_status_1() {
    let folder = Folder::new("faults");
    folder.write("typo.cu", "__global__ void k(int* a) {\n  a[0] = missing;\n}");
    folder.write("endless.cu", "__global__ void k(volatile int* a) { while (a[0] >= 0) {} }");
    folder.write("bad.json", "{\"source\": \"squares.cu\",\n \"grid\": \"wide\"}");
    folder.fails("run typo.cu", 1, "typo.cu:2");
    folder.fails("run squares.cu --kernel overrun", 1, "squares.cu:7");
    folder.fails("run squares.cu --block 64,32", 1, "the limit is 1024");
    folder.fails("run endless.cu --block 32 --cycle-limit 1e5", 1, "--cycle-limit");
    folder.fails("run --launch bad.json", 1, "line 2");
}

#[test]
fn a_wrong_call_is_status_2() {
    let folder = Folder::new("calls");
    folder.fails("run", 2, "FILE.cu");
    folder.fails("run absent.cu", 2, "cannot read absent.cu");
    folder.fails("run squares.cu --device h1000", 2, "rtx4090");
    folder.fails("run squares.cu --kernel cubes", 2, "squares, overrun");
    folder.fails("run squares.cu --arg m=3", 2, "out.len");
    folder.fails("run squares.cu --arg n=three", 2, "not a value of type i32");
    folder.fails("run squares.cu --print in", 2, "[out]");
}
