"""A SLURM cluster of one node, with accounting, whose daemons listen on loopback."""

import getpass
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

PACKAGES = "slurmctld slurmd slurmdbd slurm-client munge mariadb-server"

# The node claims the size that the profile asks for, and two GPUs that are no real devices.
SLURM = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller}
SlurmdPort={node}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePort={accounts}
AccountingStoragePass={folder}/munge.socket
AccountingStorageTRES=gres/gpu
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MailProg=/bin/true
GresTypes=gpu
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=16 RealMemory=64000 Gres=gpu:2
PartitionName=all Nodes=node Default=YES
"""
ACCOUNTS = """\
DbdHost={host}
DbdAddr=127.0.0.1
DbdPort={accounts}
CommunicationParameters=NoInAddrAny
SlurmUser={user}
AuthInfo=socket={folder}/munge.socket
PidFile={folder}/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=localhost
StorageUser={user}
"""


def _write_settings(folder):
    with ExitStack() as held:
        taken = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
        controller, node, accounts = (each.getsockname()[1] for each in taken)
    names = {"host": socket.gethostname().partition(".")[0], "user": getpass.getuser()}
    names |= {"folder": folder, "controller": controller, "node": node, "accounts": accounts}
    files = {
        "slurm.conf": SLURM.format(**names).encode(),
        "slurmdbd.conf": ACCOUNTS.format(**names).encode(),
        "gres.conf": b"Name=gpu File=/dev/zero\nName=gpu File=/dev/full\n",
        "munge.key": os.urandom(128),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
        (folder / name).chmod(0o600)
    # Inside a job, Snakemake's plugin calls srun without SLURM_CONF.
    (folder / "bin").mkdir()
    srun = f'#!/bin/sh\nSLURM_CONF={folder}/slurm.conf exec {shutil.which("srun")} "$@"\n'
    (folder / "bin/srun").write_text(srun)
    (folder / "bin/srun").chmod(0o700)


@contextmanager
def cluster(folder):
    """Gives the environment in which SLURM's commands reach it."""
    _write_settings(folder)
    path = f"{folder}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}:/usr/sbin"
    settings = {"SLURM_CONF": f"{folder}/slurm.conf", "PATH": path}
    env = os.environ | settings | {"MYSQL_UNIX_PORT": f"{folder}/sql.socket"}
    shell = {"shell": True, "cwd": folder, "env": env}
    database = f"--no-defaults --datadir={folder}/sql --user={getpass.getuser()}"

    def wait_until(command):
        deadline = time.monotonic() + 120
        while subprocess.run(command, capture_output=True, **shell).returncode:
            assert time.monotonic() < deadline, (folder / "daemons.log").read_text()
            time.sleep(0.2)

    with ExitStack() as daemons:
        log = daemons.enter_context((folder / "daemons.log").open("w"))

        def start(command, ready):
            daemon = subprocess.Popen(f"exec {command}", stdout=log, stderr=log, **shell)
            daemons.callback(daemon.wait)
            daemons.callback(daemon.terminate)
            wait_until(ready)

        munge = " ".join(f"--{f}-file={folder}/munge.{f}" for f in ("key", "pid", "seed"))
        start(f"munged -Ff {munge} --socket={folder}/munge.socket", "test -S munge.socket")
        subprocess.run(f"mariadb-install-db {database}", stdout=log, check=True, **shell)
        start(f"mariadbd {database} --skip-networking --skip-grant-tables", "test -S sql.socket")
        start("slurmdbd -D", "sacctmgr show cluster")
        start("slurmctld -D", "sinfo")
        start("slurmd -D -N node", "sinfo -h | grep idle")
        daemons.callback(wait_until, 'scancel --partition all; test -z "$(squeue -h)"')
        yield settings
