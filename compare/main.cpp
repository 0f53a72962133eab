#include "compare/command_line.hpp"

int main(int argc, char** argv) { return backpressure::run_program({argv + 1, argv + argc}); }
