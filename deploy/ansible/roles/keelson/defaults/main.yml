# Required: keelson_node_id for each host, and keelson_package, the .deb file on this machine.

# Whether the host is in controller.quorum.voters. Once the cluster runs, follow `keelson quorum describe`.
keelson_voter: false

# Where the other nodes and the clients find the host. Its certificate has this name.
keelson_address: "{{ inventory_hostname }}"

keelson_rack: ""

# More settings for node.properties.
keelson_settings: {}

# For the heap, and as much again for direct memory.
keelson_memory: 256m

# On this machine: the keelson command, and the folder for the authority's key and the administrator's password.
keelson_command: keelson
keelson_secrets: "{{ inventory_dir }}/keelson-secrets"

# The longest that a node may take to catch up.
keelson_health_seconds: 600

# Makes roll.yml restart nodes that have nothing to change.
keelson_restart: false

# Lets roll.yml stop a node that some partition cannot do without, as one with a single replica cannot.
keelson_force: false
