# ONNX Runtime is optional. ONNXRUNTIME is a folder with its headers under include/, and lib/libonnxruntime.so.
OWN_ONNXRUNTIME := $(VENV)/onnxruntime
ONNXRUNTIME ?= $(OWN_ONNXRUNTIME)
ONNX_HEADER := $(firstword $(wildcard $(foreach folder,. onnxruntime onnxruntime/core/session, \
                                                $(ONNXRUNTIME)/include/$(folder)/onnxruntime_c_api.h)))
UNUSED_ONNX_SOURCE := src/backends/onnx/$(if $(ONNX_HEADER),session_absent.c,session.c)
C_FILES_WITHOUT_ONNXRUNTIME := $(if $(ONNX_HEADER),,$(UNUSED_ONNX_SOURCE))

ONNX_INCLUDES := $(if $(ONNX_HEADER),-isystem $(dir $(ONNX_HEADER)))
ONNX_LIBRARY := $(if $(ONNX_HEADER),$(realpath $(ONNXRUNTIME))/lib/libonnxruntime.so)

$(BUILD)/src/backends/onnx/session.o: COMPILE += $(ONNX_INCLUDES)
$(BUILD)/src/backends/onnx/session.o: $(call record,onnx,$(ONNX_INCLUDES))

# Its makers' wheel has no headers, and conda-forge's library needs a newer libstdc++ than Debian 12 has.
.PHONY: onnxruntime
onnxruntime: $(OWN_ONNXRUNTIME)/lib/libonnxruntime.so
$(OWN_ONNXRUNTIME)/lib/libonnxruntime.so: | $(PYTHON)
	rm -rf $(OWN_ONNXRUNTIME)
	micromamba create -q -y --no-deps -p $(abspath $(OWN_ONNXRUNTIME))/conda -c conda-forge 'onnxruntime-cpp>=1.21=*cpu'
	$(PYTHON) -m pip install --quiet --no-deps --target $(OWN_ONNXRUNTIME)/wheel 'onnxruntime>=1.21'
	cd $(OWN_ONNXRUNTIME) && mkdir lib && mv conda/include . && \
	    mv wheel/onnxruntime/capi/libonnxruntime.so.* lib/libonnxruntime.so && rm -r conda wheel
