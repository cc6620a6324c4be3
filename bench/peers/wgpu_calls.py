"""The `wgpu` package, with its pipelines and bind groups made beforehand."""

import importlib
import sys
from typing import Any

from timing import CHAIN_SIZE, RING, STEPS, Bench

# The package is not among the lint tools, so it has no types here.
wgpu: Any = importlib.import_module("wgpu")

COUNT = """
@group(0) @binding(0) var<storage, read_write> counter: u32;
@compute @workgroup_size(1) fn main() { counter += 1u; }"""

STEP = """
@group(0) @binding(0) var<storage, read> before: array<u32>;
@group(0) @binding(1) var<storage, read_write> after: array<u32>;
@compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
    after[id.x] = before[id.x] + 1u;
}"""


class Program:
    """Dispatches a kernel once for each list of buffers, and reads one word back."""

    def __init__(self, device: Any, source: str, dispatches: list[list[Any]]) -> None:
        self.device, self.result = device, dispatches[0][0]
        stage = {"module": device.create_shader_module(code=source), "entry_point": "main"}
        self.pipeline = device.create_compute_pipeline(layout="auto", compute=stage)
        self.staging = device.create_buffer(size=4, usage="MAP_READ|COPY_DST")
        self.groups = [
            device.create_bind_group(
                layout=self.pipeline.get_bind_group_layout(0),
                entries=[{"binding": i, "resource": {"buffer": b}} for i, b in enumerate(buffers)],
            )
            for buffers in dispatches
        ]
        self.seen: list[int] = []

    def run(self) -> None:
        encoder = self.device.create_command_encoder()
        compute = encoder.begin_compute_pass()
        compute.set_pipeline(self.pipeline)
        for group in self.groups:
            compute.set_bind_group(0, group)
            compute.dispatch_workgroups(1)
        compute.end()
        encoder.copy_buffer_to_buffer(self.result, 0, self.staging, 0, 4)
        self.device.queue.submit([encoder.finish()])
        self.staging.map_sync("READ")
        self.seen.append(self.staging.read_mapped(copy=False).cast("I")[0])
        self.staging.unmap()

    def is_right(self) -> bool:
        return self.seen == [len(self.groups) * (i + 1) for i in range(len(self.seen))]


def main() -> None:
    adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
    device = adapter.request_device_sync()
    bench = Bench("wgpu", adapter.info["device"], lambda: None)

    def buffer(words: int) -> Any:
        return device.create_buffer(size=4 * words, usage="STORAGE|COPY_SRC")

    count = Program(device, COUNT, [[buffer(1)]])
    bench.measure("round_trip.python", 1, count.run, count.is_right, blocking=True)
    ring = [buffer(CHAIN_SIZE) for _ in range(RING)]
    chain = Program(device, STEP, [[ring[i % RING], ring[(i + 1) % RING]] for i in range(STEPS)])
    bench.measure("chain_1000.python", CHAIN_SIZE, chain.run, chain.is_right, blocking=True)
    sys.exit(bench.wrong)


if __name__ == "__main__":
    main()
