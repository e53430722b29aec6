"""Telling a network share from a local disk. SQLite's write-ahead log is not safe on a share."""

import os
import sys
from pathlib import Path

import psutil

NETWORK_FILE_SYSTEMS = {"afpfs", "cifs", "fuse.gvfsd-fuse", "fuse.sshfs", "nfs", "nfs4", "smb3", "smbfs", "webdav"}


def is_on_network_share(folder: Path) -> bool:
    """The folder need not exist yet."""
    real = Path(os.path.realpath(folder))
    if sys.platform == "win32":
        # A share's drive is \\server\share, also when it was given by a mapped letter. A local drive ends in a colon.
        return not real.drive.endswith(":")
    file_systems = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    nearest = next((file_systems[place] for place in (real, *real.parents) if place in file_systems), None)
    return nearest in NETWORK_FILE_SYSTEMS
