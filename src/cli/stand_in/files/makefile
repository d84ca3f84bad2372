
# Every goal is handed to bin/stannic. Paths and flags travel in the environment and unexpanded,
# so that neither make nor a shell takes them for code. Your own settings go in make/local.

MAKEFLAGS += --no-builtin-rules
MAKEOVERRIDES :=
-include make/local

settings := STANCFLAGS STAN_THREADS STAN_MPI STAN_OPENCL USER_HEADER
setting = $(if $(filter file override,$(origin $1)),$($1),$(value $1))
$(foreach name,$(settings),$(eval export STANNIC_$(name) := $$(call setting,$(name))))
unexport $(settings)

# make takes a path with `=` in it for a variable, and is then left with no goal.
split := $(firstword $(filter /%,$(.VARIABLES)))
default: export STANNIC_GOAL := $(if $(split),$(split)=$(value $(split)),help)
default:
	@bin/stannic cmdstan-recipe

%: export STANNIC_GOAL = $@
%: always
	@bin/stannic cmdstan-recipe

makefile make/local always: ;
.PHONY: default always
