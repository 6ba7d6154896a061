#include "cli/program.hpp"

int main(int argc, char** argv) { return bubblesim::run_program(argc, argv); }
