- name: Prepare
  ansible.builtin.import_tasks: prepare.yml

- name: Set up a new node
  ansible.builtin.import_tasks: apply.yml
  when: keelson_is_new

- name: Give it its keys
  ansible.builtin.import_tasks: keys.yml

- name: Note what it runs
  ansible.builtin.copy: {content: "{{ keelson_stamp }}", dest: "{{ keelson_stamp_file }}", mode: "0644"}
  when: keelson_is_new

- name: Start it, now and at boot
  ansible.builtin.systemd: {name: keelson, state: started, enabled: true}

- name: Wait for health
  ansible.builtin.import_tasks: health.yml

- name: Say what is left to do
  ansible.builtin.debug: {msg: This node has another package or other settings than the inventory. Run roll.yml.}
  when: not keelson_is_new and not keelson_is_current
