# Source this file from bash or zsh to point builds and programs at the tree that it lies in.
# shellcheck shell=bash
tolera_root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE:-$0}")" >/dev/null && pwd)
if [ ! -e "$tolera_root/lib64/libtolera.so" ]; then
  echo "set_env.sh: this shell does not say where the file is; use bash or zsh" >&2
  unset tolera_root
  return 1
fi

# Each client looks for the root under another name.
export ASCEND_CUSTOM_PATH="$tolera_root" ASCEND_HOME="$tolera_root" ASCEND_HOME_PATH="$tolera_root"
export ASCEND_TOOLKIT_HOME="$tolera_root" DDK_PATH="$tolera_root" INSTALL_DIR="$tolera_root"
export NPU_HOST_LIB="$tolera_root/lib64"
CPU_ARCH=$(uname -m)
export CPU_ARCH

export PATH="$tolera_root/bin${PATH:+:$PATH}"
export LD_LIBRARY_PATH="$tolera_root/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export CMAKE_PREFIX_PATH="$tolera_root${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
export PKG_CONFIG_PATH="$tolera_root/lib64/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
unset tolera_root
