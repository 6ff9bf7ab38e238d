"""A real Slurm with one node of two processors, in network and process namespaces of its own."""

import contextlib
import os
from pathlib import Path

from harness import need, need_programs, run, started, wait_until

CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={0}/munge.socket
StateSaveLocation={0}
SlurmdSpoolDir={0}
SlurmctldPidFile={0}/controller.pid
SlurmdPidFile={0}/node.pid
ProctrackType=proctrack/linuxproc
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=p Nodes=n1 Default=YES
"""

# With 127.0.0.1 as the only address, the daemons cannot resolve it.
DAEMONS = """
PATH=$PATH:/usr/sbin
ip link set lo up
ip address add 127.0.0.2/8 dev lo
mungekey --create --keyfile="$PWD/key"
munged --foreground --force --socket="$PWD/munge.socket" --key-file="$PWD/key" --pid-file="$PWD/munge.pid" \\
    --seed-file="$PWD/seed" &
until [ -S munge.socket ]; do sleep 0.05; done
slurmctld -D &
slurmd -D -N n1 &
touch started
wait
"""


@contextlib.contextmanager
def slurm():
    """Yields the words that run a command on its login node."""
    need_programs("slurmctld slurmd slurm-client munge", "slurmctld", "slurmd", "sbatch", "munged")
    namespaces = ["unshare", "--net", "--pid", "--kill-child", "--mount-proc"]
    need(os.geteuid() == 0 and run(*namespaces, "true", status=None).returncode == 0, "root, for Slurm's namespaces")
    folder = Path("cluster").resolve()
    folder.mkdir()
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder))
    setting = ["env", f"SLURM_CONF={folder}/slurm.conf"]
    with started("setpriv", "--pdeathsig=KILL", *setting, *namespaces, "sh", "-ec", DAEMONS, cwd=folder) as daemons:
        wait_until(lambda: (folder / "started").exists() or daemons.poll() is not None, "Slurm to start")
        assert daemons.poll() is None
        login = ["nsenter", f"--net=/proc/{daemons.pid}/ns/net", *setting]
        wait_until(lambda: run(*login, "sinfo", "-ho", "%T", status=None).stdout == "idle\n", "Slurm's node")
        yield login
