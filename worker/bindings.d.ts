// What wasm-bindgen makes of src/main.rs, as far as public/worker.js uses it.

declare var postReply: (bytes: Uint8Array) => void;

declare function wasm_bindgen(options: { module_or_path: string }): Promise<unknown>;

declare namespace wasm_bindgen {
  class Simulator {
    build(): string;
    receive(request: Uint8Array): void;
    work(): boolean;
  }
}
