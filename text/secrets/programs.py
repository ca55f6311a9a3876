"""Where each program takes a password."""


def _by_program(*rows: tuple[str, str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for programs, flags in rows:
        found |= dict.fromkeys(programs.split(), flags.split())
    return found


# A program or a subcommand, and its flags that take a password. `-p*` has it attached, as in `-pSECRET`.
FLAGS = _by_program(
    ("mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb mariadb-dump 7z 7za 7zz rar unrar", "-p*"),
    ("sshpass mongo mongosh mongodump mongorestore mongoimport mongoexport", "-p -p*"),
    ("login cqlsh cypher-shell twine useradd usermod unlock-keychain create-keychain evil-winrm", "-p"),
    ("sqlcmd bcp osql mosquitto_pub mosquitto_sub ipmitool zip unzip", "-P -P*"),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd", "-w"),
    ("add-generic-password add-internet-password", "-w"),
    ("redis-cli valkey-cli keydb-cli", "-a AUTH auth"),
    ("ssh-keygen", "-N -P"),
    ("openssl", "-k -passin -passout"),
    ("nuget", "-k"),
    ("secret put-parameter", "-b --body --value"),
    ("secretsmanager", "--secret-string"),
    ("add-authtoken", "add-authtoken"),
    ("convertto-securestring", "ConvertTo-SecureString -String"),
    ("snmpwalk snmpget snmpset snmpbulkwalk", "-A -X -c"),
    ("ncftp ncftpput ncftpget rdesktop impacket-psexec nxc crackmapexec amqsputc db2", "-p"),
    ("xfreerdp xfreerdp3 wlfreerdp", "/p:*"),
    ("plink pscp psftp putty", "-pw"),
    ("nmcli", "password wifi-sec.psk"),
)
# The same for flags that take a user, one of `BETWEEN`, and the password.
USER_FLAGS = _by_program(
    ("curl", "-u -u* -U --user --user=* --proxy-user"),
    ("http https xh", "-a"),
    ("lftp", "-u"),
    ("smbclient rpcclient", "-U --user --user=*"),
    ("etcdctl", "--user --user=*"),
)
BETWEEN = ":%,"
# Commands whose password is the argument in this place. -1 is the last.
PLACES = {"add_user": 2, "change_password": 2, "wpa_passphrase": 2, "htpasswd": -1, "mkpasswd": -1}
USUAL_USERS = ("admin", "root", "postgres", "sa")  # Whatever the command, a password often follows these.
PROGRAMS = frozenset(" ".join((*FLAGS, *USER_FLAGS, *PLACES, *USUAL_USERS, "-u", "--user")).encode().split())
