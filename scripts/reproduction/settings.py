"""The settings that PULSE's paper leaves out, and what identified each."""

from reproduction.cases import Case
from reproduction.page import Page, bullets, table


def page(cases: list[Case]) -> Page:
    rows = []
    for case in cases:
        settings = case.results["hanayo"]["settings"]
        cells = [settings[key] for key in ("pp", "dp", "microbatch_size", "waves")]
        rows.append([case.row.name, f"`{settings['workload']}`", f"`{settings['platform']}`", *map(str, cells)])
    return Page(
        "settings",
        "The settings, and what identified them",
        "The models' shapes, the depths and the batch, worked out from the paper's counts.",
        [
            "The PULSE paper (Sun et al., arXiv 2606.19163) gives neither the shapes of its enlarged models nor the "
            "depth and batch of its runs, and its code was not found. They were worked out from its counts of "
            "parameters, blocks and [bytes](traffic.md), and never from a throughput in its table. Only the "
            "strict fold rests on a published gain, that of its ablation.",
            table(["Row", "Workload", "Platform", "pp", "dp", "Microbatch", "Hanayo's waves"], rows, "lllrrrr"),
            "## Identified",
            table(
                ["Setting", "What identified it"],
                [
                    [
                        "SD 2 is SD 2.1 at 256 px with [more pairs of inner blocks]"
                        "(../../docs/workloads.md#the-pulse-papers-models).",
                        "4, 8, 18 and 30 pairs give the paper's four sizes, and 8 the 25 blocks of its figure 6.",
                    ],
                    [
                        "A block of SD 2 is a whole down or up block (`--partition unet-blocks`).",
                        "The skips' share of the bytes in plain SD 2",
                    ],
                    [
                        "Where the blocks do not divide evenly, earlier stages take the remainder.",
                        "1F1B's bytes on V100",
                    ],
                    [
                        "SD 2 runs at pp 8, and its text embedding has a gradient (`--context-gradient`).",
                        "1F1B's bytes on V100",
                    ],
                    [
                        "U-ViT is 2,048 wide and 48 deep, and Hunyuan has 80 blocks. Their pp is as above.",
                        "Their sizes, and the bytes of 1F1B and PULSE",
                    ],
                    ["The size of a microbatch", "ZeRO-2's bytes"],
                    [
                        "Hanayo's waves",
                        "Its bytes. For SD 2 one wave matches them; elsewhere the nearer of one and two is taken.",
                    ],
                    [
                        "The fold is strict: a skip joins two mirrored stages (`--partition mirrored`).",
                        "With two stages, the partitioner gains nothing in the paper's figure 7.",
                    ],
                ],
                "ll",
            ),
            "## Stated by the paper",
            bullets(
                "Sends are synchronous (`--transfers rendezvous`), and the baselines pass every skip through every "
                "stage (`--skips stack`).",
                "The replicas of a stage share a node, and the pipeline crosses the nodes (`--layout dp-inside`).",
                "Training is in 16 bits, and the text and image encoders are not timed.",
            ),
            "## Still assumed",
            bullets(
                "An iteration has as many microbatches as pp. ZeRO-2 runs the same global batch as one microbatch "
                "per GPU, so all four strategies have microbatches of one size.",
                "The weight λ of transfers in PULSE's partitioner is 1.",
                "The stated rate between nodes is that of a node, and not of each GPU.",
                "PULSE's order is searched with real times, and not stretched from equal slots.",
                "Attention is one fused kernel, a parameter takes 16 bytes, and the pipelines neither shard nor "
                "recompute.",
                "The layers' times are those of [the cost model](../../docs/costs.md).",
            ),
            "[The page on the speed-up](speed-up.md) varies most of these, and says what it leaves out.",
        ],
    )
