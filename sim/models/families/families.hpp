#pragma once

#include "sim/models/config.hpp"
#include "sim/models/tape.hpp"

namespace bubblesim::models {

/// Builds the model of the class that `config` names. Throws InputError for an unknown class, and for any key or option
/// that its family does not model.
Outcome<Workload> build_model(Config& config, const WorkloadRequest& request);

/// Each asks `config` for, or ignores, every key of its class.
Outcome<Workload> build_unet_2d_condition(Config& config, Tape& tape);
Outcome<Workload> build_unet_2d(Config& config, Tape& tape);
Outcome<Workload> build_unet_video(Config& config, Tape& tape);
Outcome<Workload> build_hunyuan_dit(Config& config, Tape& tape);
Outcome<Workload> build_sd3(Config& config, Tape& tape);
Outcome<Workload> build_flux(Config& config, Tape& tape);
Outcome<Workload> build_pixart(Config& config, Tape& tape);
Outcome<Workload> build_dit(Config& config, Tape& tape);
Outcome<Workload> build_flux2(Config& config, Tape& tape);
Outcome<Workload> build_qwen_image(Config& config, Tape& tape);
Outcome<Workload> build_sana(Config& config, Tape& tape);
Outcome<Workload> build_lumina2(Config& config, Tape& tape);
Outcome<Workload> build_wan(Config& config, Tape& tape);
Outcome<Workload> build_hunyuan_video(Config& config, Tape& tape);
Outcome<Workload> build_cogvideox(Config& config, Tape& tape);
Outcome<Workload> build_uvit(Config& config, Tape& tape);
Outcome<Workload> build_gpt2(Config& config, Tape& tape);
Outcome<Workload> build_llama(Config& config, Tape& tape);
Outcome<Workload> build_mistral(Config& config, Tape& tape);
Outcome<Workload> build_qwen2(Config& config, Tape& tape);
Outcome<Workload> build_qwen3(Config& config, Tape& tape);

}  // namespace bubblesim::models
