- name: Prepare
  ansible.builtin.import_tasks: prepare.yml

- name: Refuse to found a second cluster beside the first
  vars:
    keelson_seen: "{{ keelson_nodes | selectattr('keelson_found', 'defined') | list }}"
    keelson_old: "{{ keelson_seen | selectattr('keelson_found.stdout', 'search', '\"has_data\": true') | map(attribute='inventory_hostname') | list }}"
  ansible.builtin.assert:
    that: keelson_old == [] or keelson_voters | selectattr('inventory_hostname', 'in', keelson_old) | list != []
    fail_msg: Every keelson_voter is a new host. Add them without it, and move the votes with `keelson quorum`.
    quiet: true
  when: keelson_seen | length == keelson_nodes | length

- name: Set up a new node
  when: keelson_is_new and keelson_host.stamp != 'installing ' ~ keelson_stamp
  block:
    - name: Fetch what it needs
      ansible.builtin.import_tasks: stage.yml

    - name: Put it in place
      ansible.builtin.import_tasks: apply.yml

    - name: Note that it has yet to prove itself
      ansible.builtin.copy: {content: "installing {{ keelson_stamp }}", dest: "{{ keelson_stamp_file }}", mode: "0644"}

# A node that waits for a roll may still go by another address than its new certificate has.
- name: Give it its keys
  ansible.builtin.import_tasks: keys.yml
  when: keelson_is_new or keelson_is_current

- name: Start it, now and at boot
  ansible.builtin.systemd: {name: keelson, state: started, enabled: true}

- name: Wait for health
  ansible.builtin.import_tasks: health.yml

- name: Note what it runs
  ansible.builtin.copy: {content: "{{ keelson_stamp }}", dest: "{{ keelson_stamp_file }}", mode: "0644"}
  when: keelson_is_new

- name: Say what is left to do
  ansible.builtin.debug: {msg: This node has another package or other settings than the inventory. Run roll.yml.}
  when: not keelson_is_new and not keelson_is_current
